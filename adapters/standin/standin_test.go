package standin_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/provider"
	"github.com/countersign-engine/countersign/adapters/provider/providertest"
	"github.com/countersign-engine/countersign/adapters/standin"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/model"
)

const (
	noState = `{}`
	listed  = `{"active":"registration","tasks":[{"name":"registration",` +
		`"criteria":{"department":"respiratory","date":"2027-01-05","title":"chief"},"candidates":[` +
		`{"number":1,"label":"A","data":{"doctorId":"alpha"}},{"number":2,"label":"B","data":{"doctorId":"bravo"}},` +
		`{"number":3,"label":"C","data":{"doctorId":"charlie"}}]}]}`
)

var allTools = []model.Tool{{Name: "find_slots"}, {Name: "search_documents"}, {Name: "list_bills"}}

func user(text string) model.Message { return model.Message{Role: model.User, Text: text} }

// ask returns the reply's text, or its call as "name arguments".
func ask(t *testing.T, tools []model.Tool, state string, messages ...model.Message) string {
	t.Helper()
	server := httptest.NewServer(standin.Model{})
	defer server.Close()
	system := model.Message{Role: model.System, Text: "Help.\nToday is 2027-01-04 (Monday), in Asia/Shanghai.\nTask state: " + state}
	pieces := 0
	served := &catalog.Provider{Kind: catalog.OpenAI, URL: server.URL + "/v1", Timeouts: providertest.Generous}
	reply, err := provider.Connect(served, providertest.Loopback).Complete(t.Context(), model.Request{
		Messages: append([]model.Message{system}, messages...), Tools: tools,
	}, func(string) { pieces++ })
	if err != nil || reply.Usage.InputTokens == 0 || reply.Usage.OutputTokens == 0 || pieces == 1 {
		t.Fatalf("got %+v in %d pieces, %v", reply, pieces, err)
	}
	for _, call := range reply.Calls {
		reply.Text += call.Name + " " + call.Arguments
	}
	return reply.Text
}

func search(department, day, title, doctor string) string {
	var fields []string
	for _, field := range [][2]string{{"department", department}, {"date", day}, {"title", title}, {"doctor", doctor}} {
		if field[1] != "" {
			fields = append(fields, `"`+field[0]+`":"`+field[1]+`"`)
		}
	}
	return "find_slots {" + strings.Join(fields, ",") + "}"
}

func TestWordsBecomeCallsOrQuestions(t *testing.T) {
	chiefTomorrow := search("respiratory", "2027-01-05", "chief", "")
	skinOn := func(day string) string { return search("dermatology", day, "", "") }
	for _, c := range []struct{ state, words, want string }{
		{noState, "明天呼吸科主任医师", chiefTomorrow},
		{noState, "A chief physician in respiratory medicine tomorrow", chiefTomorrow},
		{noState, "后天心内科副主任医师", search("cardiology", "2027-01-06", "associate_chief", "")},
		{noState, "an associate chief in cardiology the day after tomorrow", search("cardiology", "2027-01-06", "associate_chief", "")},
		{noState, "呼吸科主治医师", search("respiratory", "", "attending", "")},
		{noState, "大后天皮肤科", skinOn("2027-01-07")},
		{noState, "周五皮肤科", skinOn("2027-01-08")},
		{noState, "下周三皮肤科", skinOn("2027-01-13")},
		{noState, "dermatology on Monday", skinOn("2027-01-11")},
		{noState, "１月５日皮肤科", skinOn("2027-01-05")},
		{noState, "一月十二号皮肤科", skinOn("2027-01-12")},
		{noState, "May I see a skin doctor on January 7th?", skinOn("2027-01-07")},
		{noState, "dermatology on the 2nd of January", skinOn("2028-01-02")},
		{noState, "dermatology in three days", skinOn("2027-01-07")},
		{noState, "dermatology 2027-01-09", skinOn("2027-01-09")},
		{noState, "Dr. Echo", search("cardiology", "", "", "echo")},
		{noState, "皮肤科，不是心内科", skinOn("")},
		{listed, "那后天呢", search("respiratory", "2027-01-06", "chief", "")},
		{listed, "what about cardiology", search("cardiology", "2027-01-05", "chief", "")},
		{listed, "any day is fine", search("respiratory", "", "chief", "")},
		{listed, "What does the second one treat?", `search_documents {"query":"What does Dr. Bravo treat?"}`},
		{listed, "第3个医生擅长什么", `search_documents {"query":"丙医生擅长什么"}`},
		{listed, "最后一个看什么病", `search_documents {"query":"丙医生擅长什么"}`},
		{strings.Replace(listed, `"criteria"`, `"chosen":"B","criteria"`, 1), "what does this doctor treat?", `search_documents {"query":"What does Dr. Bravo treat?"}`},
		{noState, "what does Dr. Bravo treat", `search_documents {"query":"What does Dr. Bravo treat?"}`},
		{listed, "我要缴费", "list_bills {}"},
		{noState, "I want to pay my bill", "list_bills {}"},
		{listed, "what does the ninth one treat", "Which doctor"},
		{listed, "这位医生擅长什么", "请问您问的是哪位"},
		{noState, "我要挂号", "请问您想挂哪个科室"},
		{listed, "那骨科呢", "请问您想挂哪个科室"},
		{noState, "a chief physician tomorrow", "Which department"},
		{noState, "2月30日皮肤科", "我没能确定这个日期"},
		{listed, "不要第二个", "我可以帮您"},
		{"not JSON", "hello", "I can look"},
	} {
		if got := ask(t, allTools, c.state, user(c.words)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.words, got, c.want)
		}
	}
}

func TestWhatWasSaidBeforeTheDepartmentStillHolds(t *testing.T) {
	first := user("明天的主任医师")
	question := model.Message{Role: model.Assistant, Text: ask(t, allTools, noState, first)}
	if got := ask(t, allTools, noState, first, question, user("呼吸科")); got != search("respiratory", "2027-01-05", "chief", "") {
		t.Error(got)
	}
}

func TestItCallsOnlyWhatIsOffered(t *testing.T) {
	if got := ask(t, allTools[:2], noState, user("pay my bill")); got != "I cannot look that up here." {
		t.Error(got)
	}
}

func TestResultsAreWordedWithoutAList(t *testing.T) {
	const doctor = `{"passages":[{"text":"Dr. Alpha treats asthma."},{"text":"Chief physician.\nDr. Bravo treats pneumonia."}]}`
	for _, c := range []struct{ words, tool, result, want string }{
		{"a", "find_slots", `{"candidates":[{"label":"A"}],"more":2}`, "I found some appointments."},
		{"a", "find_slots", `{"candidates":[{"label":"A"}],"relaxed":["date"]}`, "Nothing matches exactly, but there are other appointments."},
		{"好", "find_slots", `{}`, "没有查到符合条件的号源。"},
		{"a", "find_slots", `{"error":"timed out"}`, "I could not look that up just now."},
		{"a", "list_bills", `{"candidates":[]}`, "You have no unpaid bills."},
		{"a", "search_documents", doctor, "Dr. Bravo treats pneumonia."},
		{"好", "search_documents", `{"passages":[{"text":"乙医生擅长诊治肺炎。"}]}`, "乙医生擅长诊治肺炎。"},
		{"a", "search_documents", `{"passages":[{"text":"Dr. Alpha treats asthma."}]}`, "I have no information about that doctor."},
	} {
		called := model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "1", Name: c.tool, Arguments: `{"query":"Dr. Bravo"}`}}}
		if got := ask(t, allTools, noState, user(c.words), called, model.Message{Role: model.ToolResult, CallID: "1", Text: c.result}); got != c.want {
			t.Errorf("%s: got %q, want %q", c.result, got, c.want)
		}
	}
}

func TestABadRequestIsRefused(t *testing.T) {
	for _, body := range []string{"", "{}", `{"messages":[1]}`} {
		answer := httptest.NewRecorder()
		standin.Model{}.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/v1/chat/completions", strings.NewReader(body)))
		if answer.Code != http.StatusBadRequest {
			t.Errorf("%q: got %d", body, answer.Code)
		}
	}
}
