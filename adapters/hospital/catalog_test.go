package hospital_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/hospital"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func valueOf[T any](value T) expression.Value {
	return must(expression.JSON(must(json.Marshal(value))))
}

func parseCatalog() *catalog.Catalog {
	env := map[string]string{
		"DEMO_CLIENT_SECRET": "a-secret-that-is-only-for-this-test",
		"DEMO_HOSPITAL_URL":  "http://127.0.0.1:9000",
		"DEMO_MODEL_URL":     "http://127.0.0.1:9001/v1",
		"DEMO_MODEL_KEY":     "a-key-that-is-only-for-this-test",
		"DEMO_MODEL":         "small",
	}
	return must(catalog.Parse(hospital.Catalog, func(name string) (string, bool) {
		value, ok := env[name]
		return value, ok
	}))
}

func taskNamed(name string) *catalog.Task {
	agent, _ := parseCatalog().Agent("mercy", "registration")
	return agent.Task(name)
}

func TestCatalogParses(t *testing.T) {
	parsed := parseCatalog()
	for _, name := range []string{"find_slots", "search_documents", "hold_slot", "release_hold", "book", "list_bills", "pay_bill"} {
		if _, ok := parsed.Tool("mercy", name); !ok {
			t.Errorf("%s is missing", name)
		}
	}
	if len(parsed.Warnings) > 0 {
		t.Error(parsed.Warnings)
	}
}

func TestSummariesNameThePatientInBothLanguages(t *testing.T) {
	f := open(t)
	items := map[string]expression.Value{
		"registration": valueOf(f.find("p1", hospital.FindSlotsRequest{Department: "respiratory"})[0]), "payment": valueOf(f.bills("p1")[0]),
	}
	for _, c := range []struct{ task, language, attributes, want string }{
		{"registration", "en", `{}`, "an appointment for p1 with Dr. Alpha, chief physician in respiratory medicine, on Saturday 2 March at 08:30"},
		{"registration", "zh", `{"name":"患者一"}`, "为患者一预约3月2日08:30，呼吸科主任医师甲医生"},
		{"payment", "en", `{"name":"Ann"}`, "a payment of 25 yuan for Ann's bill (Blood test)"},
		{"payment", "zh", `{}`, "为p1缴纳血常规检查费用25元"},
	} {
		task := taskNamed(c.task)
		values := expression.Values{
			"item": items[c.task], "language": expression.Text(c.language),
			"subject": expression.Text("p1"), "attributes": must(expression.JSON([]byte(c.attributes))),
		}
		values["label"] = expression.Text(must(task.Candidates.Label.Text(values)))
		if got := must(task.Prepare.Summary.Text(values)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTheViewHasARowForEachCandidate(t *testing.T) {
	slot := must(json.Marshal(open(t).find("p1", hospital.FindSlotsRequest{})[0]))
	view := must(taskNamed("registration").Presentation.View.JSON(expression.Values{
		"candidates": must(expression.JSON([]byte(`[{"candidateId":"c1","label":"L","data":` + string(slot) + `}]`))),
		"relaxed":    valueOf([]string{"date"}), "language": expression.Text("zh"),
	}))
	for _, want := range []string{`"candidateId":"c1"`, `"doctor":"甲医生"`, `"relaxed":["date"]`} {
		if !strings.Contains(string(view), want) {
			t.Errorf("%s lacks %s", view, want)
		}
	}
}

func (f *fixture) findLoosened(criteria map[string]string) []hospital.Slot {
	values := expression.Values{"criteria": valueOf(criteria)}
	for _, step := range taskNamed("registration").Loosen {
		if !must(step.When.Bool(values)) {
			continue
		}
		loosened := map[string]string{"department": criteria["department"], "date": criteria["date"], "title": criteria["title"]}
		for _, name := range step.Drop {
			delete(loosened, name)
		}
		if step.Set != nil {
			if err := json.Unmarshal(must(step.Set.JSON(values)), &loosened); err != nil {
				f.Fatal(err)
			}
		}
		if found := accepted[hospital.FindSlotsAnswer](f, call{path: "/slots/search", body: loosened}).Slots; len(found) > 0 {
			return found
		}
	}
	return nil
}

func TestLooseningFindsALaterChiefOrElseAnAssociate(t *testing.T) {
	f := open(t)
	for department, want := range map[string]string{"cardiology": "chief " + dayAfter, "dermatology": "associate_chief " + tomorrow} {
		found := f.findLoosened(map[string]string{"department": department, "date": tomorrow, "title": "chief"})
		if len(found) == 0 || found[0].Title+" "+found[0].Date != want {
			t.Errorf("%s: found %v, want %s", department, found, want)
		}
	}
}
