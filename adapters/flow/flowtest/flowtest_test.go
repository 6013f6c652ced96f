package flowtest_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/adapters/flow/flowtest"
)

// Tests of the adapter show something only as long as the fake is as lax as Flowable.
func TestTheFakeKeepsFlowablesGaps(t *testing.T) {
	engine := flowtest.New(t)
	engine.Deploy("expenses", "", "Manager")
	expect := func(method, path, body string, status int, text string) {
		t.Helper()
		r, _ := http.NewRequestWithContext(t.Context(), method, engine.URL+path, strings.NewReader(body))
		r.SetBasicAuth(flowtest.Account, flowtest.Password)
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if answer, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(answer), text) {
			t.Errorf("%s %s got %d %s, want %d with %s", method, path, response.StatusCode, answer, status, text)
		}
	}
	const processes, complete = "/runtime/process-instances", `{"action":"complete"}`
	for range 11 {
		expect("POST", processes, `{"processDefinitionKey":"expenses","businessKey":"same"}`, http.StatusCreated, `"same"`)
	}
	expect("POST", processes, `{"processDefinitionKey":"unknown"}`, http.StatusBadRequest, "")
	expect("GET", processes+"?businessKey=same", "", http.StatusOK, `"size":10,"start":0,"total":11`)

	id := engine.OpenTask("same")
	task := "/runtime/tasks/" + id
	engine.Edit(id, func(t *flowtest.Task) { t.Assignee, t.Suspended = "somebody else", true })
	expect("POST", task, complete, http.StatusInternalServerError, "")
	engine.Edit(id, func(t *flowtest.Task) { t.Suspended = false })
	expect("POST", task, complete, http.StatusOK, "")
	expect("POST", task, complete, http.StatusNotFound, "")
	expect("POST", task+"/comments", `{"message":"late"}`, http.StatusNotFound, "")
	expect("GET", task, "", http.StatusNotFound, "")
}
