package bill_test

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/countersign-engine/countersign/domain/bill"
)

// Whatever a note holds, and however the file is written, a charge is read as it was meant.
func FuzzAChargeKeepsItsValue(f *testing.F) {
	for i, note := range []string{"", "a,b;c\td|e", "\"", "two\r\nlines", "\n2030-01-01,small,9", "Total", "date", "\xff", "€1.234,5"} {
		f.Add(note, int64(i-3)*123456, uint16(i*100), uint8(i))
	}
	f.Fuzz(func(t *testing.T, note string, cents int64, days uint16, style uint8) {
		day, want := time.Date(2000, 1, 1+int(days), 0, 0, 0, 0, time.UTC), big.NewRat(cents, 100)
		cost := want.FloatString(2)
		if style&4 != 0 {
			cost = strings.Replace(cost, ".", ",", 1)
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = []rune(",;\t|")[style%4], style&8 != 0
		date := day.Format([]string{time.DateOnly, "Jan 2, 2006", "2006/1/2 15:04", time.RFC3339}[style>>4%4])
		if err := w.WriteAll([][]string{{"Date", "Model", "Note", "Cost"}, {date, "small", note, cost}}); err != nil {
			t.Fatal(err)
		}
		b, err := bill.Read([]byte(file.String()), bill.Options{})
		if err != nil || len(b.Lines) != 1 || b.Lines[0].Day != day.Format(time.DateOnly) || b.Lines[0].Amounts[bill.Cost].Cmp(want) != 0 {
			t.Errorf("%q reads as %v, %v", file.String(), b, err)
		}
	})
}

func FuzzHowABillIsSavedChangesNothing(f *testing.F) {
	for _, seed := range []string{clean, "Invoice\n\n" + clean + "Total,,1\n", "Date;Model;Cost\n13.01.2030;small;1.234,50 €\n", "date,model,cost\n\"a\n\"b,,\n"} {
		f.Add(seed)
	}
	read := func(file string) string { return fmt.Sprint(bill.Read([]byte(file), bill.Options{})) }
	marked := regexp.MustCompile("^\uFEFF|\r|\uFFFD")
	f.Fuzz(func(t *testing.T, file string) {
		if marked.MatchString(file) {
			return
		}
		want := read(file)
		for _, saved := range []string{"\uFEFF" + file, strings.ReplaceAll(file, "\n", "\r\n"), strings.ReplaceAll(file, "\n", "\r")} {
			if got := read(saved); got != want {
				t.Errorf("%q reads as %s, and %q as %s", file, want, saved, got)
			}
		}
	})
}
