package bill_test

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/countersign-engine/countersign/domain/bill"
)

const clean = "date,model,cost\n2030-01-13,small,1234.5\n2030-01-02,large,-0.25\n"

var ledger = []bill.Line{
	{Day: "2030-01-13", Model: "small", Currency: "EUR", Amounts: bill.Amounts{bill.Cost: big.NewRat(1234, 1)}},
	{Day: "2030-01-14", Model: "small", Currency: "EUR", Amounts: bill.Amounts{bill.Cost: big.NewRat(1, 1e9)}},
}

// compared words the comparison, or else its error.
func compared(file string, options bill.Options) string {
	b, err := bill.Read([]byte(file), options)
	if err != nil {
		return err.Error()
	}
	c, err := b.Compare(ledger, map[string]string{"Small-2029-12": "small"})
	if err != nil {
		return err.Error()
	}
	var words []string
	for _, row := range append(c.Rows, c.Total) {
		words = append(words, fmt.Sprint(row.Day, " ", row.Model, " ", row.Verdict, " ", row.Sides[bill.Cost].Difference))
	}
	return strings.Join(words, "; ")
}

func TestGATE09_ABillGivesTheSameDifferencesHoweverItWasSaved(t *testing.T) {
	const want = "2030-01-02 large bill only -0.25; 2030-01-13 small differs 0.5; 2030-01-14 small ledger only -0.000000001;   differs 0.249999999"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	for name, file := range map[string]string{
		"clean":              clean,
		"BOM, CRLF, blanks":  "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n\r\n,,\r\n"),
		"UTF-16 with tabs":   wide,
		"a title and totals": "Invoice 7\nAccount,mercy\n\n" + clean + "Total,,1234.25\n",
		"extra columns":      "Project,COST (EUR),Usage Date,Model Name,Note\np,1234.50,2030/1/13,SMALL,\"a,\nb\"\np,-.25,2030/1/2,large,\n",
		"signs and groups":   "day,model,amount\n\"Jan 13, 2030\",small,\"€1,234.50\"\n2 January 2030,large,(€0.25)\n",
		"decimal commas":     "sep=;\nDate;Model;Cost\n13.01.2030;small;1.234,50 €\n02.01.2030;large;-0,25 €\n",
		"month first":        "date,model,cost\n1/2/30,large,-2.5E-1\n1/13/30 9:00 AM,small,1 234.5\n",
		"several to a day":   "start_time,line_item,amount_value,amount_currency\n1894492800,small,1000,eur\n2030-01-13T23:59:00Z,small-2029-12,234.5,eur\n20300102,large,-0.25,eur\n",
		"Chinese":            "日期,模型,费用\n2030年1月13日,small,１２３４．５\n2030年1月2日,large,-0.25\n合计,,1234.25\n",
		"two pages":          "date,model,cost\n2030-01-13,small,1234.5\nDate,Model,Cost\n2030-01-02,large,-0.25",
	} {
		if got := compared(file, bill.Options{}); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestGATE09_WhatIsUnclearInABillIsRefusedWithItsLine(t *testing.T) {
	const header = "date,model,cost\n\n"
	for file, want := range map[string]string{
		header + "01/02/2030,small,1":                       `line 3: the day "01/02/2030" may begin with its day or its month`,
		header + "13/01/2030,small,1\n01/13/2030,small,1":   `line 4: the day "01/13/2030" is not a date`,
		header + "2030-02-30,small,1":                       `line 3: the day "2030-02-30" is not a date`,
		header + `2030-01-13,small,"1,234"`:                 `line 3: the cost "1,234" may have a fraction or thousands`,
		"date;model;cost\n2030-01-13;small;1.234":           `line 2: the cost "1.234" may have a fraction or thousands`,
		header + "2030-01-13,a,0.5\n2030-01-13,a,\"0,5\"":   `line 4: the cost "0,5" is not a number`,
		header + "2030-01-13,small,1e999999999":             `line 3: the cost "1e999999999" is not a number`,
		header + "2030-01-13,small,N/A":                     `line 3: the cost "N/A" is not a number`,
		header + "2030-01-13,small, ":                       "line 3: the cost is empty",
		header + "2030-01-13,small,TBD":                     `line 3: the cost "TBD" is not a number`,
		header + "2030-01-13,small,1,234.50":                "line 3: it has 4 cells, and the header has 3",
		header + "2030-01-13,small":                         "line 3: it has 2 cells",
		header + "2030-01-13,\"small,1\n2030-01-14,small,1": "line 3",
		header + "2030-01-13,small,$5":                      `line 3: it is in "$", and the ledger in EUR`,
		"date,model,input tokens\n2030-01-13,small,0.5":     "line 2: the input \"0.5\" is not a whole number",
		"\ndate,model,cost,amount\n2030-01-13,small,1,2":    `line 2: both "cost" and "amount" could be the cost`,
		header:                      "no rows",
		"":                          "no header names",
		"when,what,due\n1,small,1.": "no header names",
	} {
		if got := compared(file, bill.Options{}); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", file, got, want)
		}
	}
}

func TestOptionsSettleWhatABillLeavesOpen(t *testing.T) {
	const file = "When;What;Due;Cost\n01/02/2030;large;1.234;7\n"
	named := map[bill.Column]string{bill.Day: "when", bill.Model: "What", bill.Cost: "DUE"}
	for want, options := range map[string]bill.Options{
		"2030-02-01 large bill only 1234;":  {Columns: named, Dates: bill.DayFirst, Decimal: bill.Comma},
		"2030-01-02 large bill only 1.234;": {Columns: named, Dates: bill.MonthFirst, Decimal: bill.Point},
		`"price" is no kind of column`:      {Columns: map[bill.Column]string{"price": "Due"}},
	} {
		if got := compared(file, options); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABillsSumIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, sum := "date,model,cost\n", int64(0)
		for _, billionths := range rapid.SliceOfN(rapid.Int64Range(-1e15, 1e15), 1, 50).Draw(t, "costs") {
			file, sum = file+"2030-01-01,m,"+big.NewRat(billionths, 1e9).FloatString(9)+"\n", sum+billionths
		}
		b, err := bill.Read([]byte(file), bill.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c, _ := b.Compare([]bill.Line{{Day: "2030-01-01", Model: "m", Amounts: bill.Amounts{bill.Cost: big.NewRat(sum, 1e9)}}}, nil)
		if len(c.Rows) != 1 || c.Rows[0].Verdict != bill.Same {
			t.Fatalf("got %+v", c)
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{clean, "\xff\xfe\x00", "date;model;cost\n\"", "date,model,cost\n,,(", "date,model,cost\n\"a\"b,,\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if compared(file, bill.Options{}) == "" {
			t.Error("there is neither a comparison nor a reason")
		}
	})
}
