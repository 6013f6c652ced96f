package cli

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/cmd/internal/display"
	"github.com/countersign-engine/countersign/domain/arguments"
	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/identity"
	"github.com/countersign-engine/countersign/domain/payload"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

// sampleToken stands for what a login would give.
const sampleToken = "token-from-the-login"

// tryCommand holds no transport, so it can send nothing.
type tryCommand struct {
	Name       string   `arg:"" help:"The tool."`
	Catalog    string   `required:"" placeholder:"FILE" help:"The catalog file. Its variables must be set, and made-up values will do."`
	Tenant     string   `help:"The tool's tenant, if several have a tool of that name."`
	Part       string   `enum:"call,check,status" default:"call" help:"Which of the tool's requests to try: call, check or status."`
	Arguments  string   `default:"{}" placeholder:"JSON" help:"The arguments, or @FILE."`
	User       string   `default:"user-1" help:"Who acts."`
	Subject    string   `help:"Whom it is about. The user by default."`
	Attributes string   `default:"{}" placeholder:"JSON" help:"The token's attributes, or @FILE."`
	Answer     *string  `placeholder:"TEXT" help:"The body of an answer to judge, or @FILE with the bytes as the system sent them. For MCP, the JSON-RPC response or its result."`
	Status     *int     `placeholder:"200" help:"The answer's HTTP status."`
	Header     []string `sep:"none" placeholder:"'NAME: VALUE'" help:"A header of the answer. It may be repeated."`
}

func (c *tryCommand) Run() error {
	request, err := c.request()
	if err != nil {
		return err
	}
	kind, err := c.kind(request.Tool)
	if err != nil {
		return err
	}
	call := request.Call(kind)
	if !call.Drafted() {
		return fmt.Errorf("the %s of %s is made by %s, and only an HTTP or MCP request can be shown; call it through the API", c.Part, c.Name, call.Binding)
	}
	draft, err := request.Draft(kind)
	if err != nil {
		return fmt.Errorf("the request cannot be built: %w", err)
	}
	nonce := uuid.New()
	message, err := draft.Message(toolcall.Stamp{Now: time.Now(), Nonce: hex.EncodeToString(nonce[:]), Token: sampleToken})
	if err != nil {
		return errors.New("the request cannot be built: " + message.Hidden.Text(err.Error()))
	}
	if c.Answer == nil && c.Status == nil && c.Header == nil {
		display.Request(os.Stdout, draft, message)
		return nil
	}
	report, err := c.report(draft.Endpoint)
	if call.MCP != nil && report.Status/100 == 2 {
		report = mcpReport(kind, report)
	}
	if err == nil {
		display.Request(os.Stdout, draft, message)
		display.Judgement(os.Stdout, kind, request, draft.Describe(report, message))
	}
	return err
}

func (c *tryCommand) request() (request toolcall.Request, err error) {
	if request.Catalog, err = parseCatalog(c.Catalog); err != nil {
		return request, err
	}
	warn(c.Catalog, request.Catalog.Warnings)
	if request.Tool, err = c.tool(request.Catalog); err != nil {
		return request, err
	}
	if request.Arguments, err = object("--arguments", c.Arguments); err != nil {
		return request, err
	}
	if err := request.Tool.Input.Validate(request.Arguments); err != nil {
		return request, fmt.Errorf("--arguments: %w", err)
	}
	if request.Trace = uuid.New(); request.Tool.Risk != catalog.L0 {
		request.Command = uuid.New()
	}
	request.Principal = &identity.Principal{Tenant: request.Tool.Tenant, Person: identity.Person{User: c.User, Subject: cmp.Or(c.Subject, c.User)}}
	request.Principal.Attributes, err = object("--attributes", c.Attributes)
	return request, err
}

func (c *tryCommand) tool(in *catalog.Catalog) (*catalog.Tool, error) {
	return entryNamed(c.Catalog, "tool", c.Name, c.Tenant, in.Tools(), func(t *catalog.Tool) (string, string) { return t.Name, t.Tenant })
}

func (c *tryCommand) kind(tool *catalog.Tool) (toolcall.Kind, error) {
	switch {
	case c.Part == "call" && tool.Risk == catalog.L0:
		return toolcall.Read, nil
	case c.Part == "call":
		return toolcall.Write, nil
	case c.Part == "check" && tool.Check != nil:
		return toolcall.Check, nil
	case c.Part == "status" && tool.Status != nil:
		return toolcall.Status, nil
	}
	return "", fmt.Errorf("%s has no %s; declare one, or leave --part out", tool.Name, c.Part)
}

// report is what the binding would report if the system gave the answer.
func (c *tryCommand) report(endpoint *catalog.HTTP) (report toolcall.Report, err error) {
	report = toolcall.Report{Delivery: toolcall.Answered, Status: *cmp.Or(c.Status, new(http.StatusOK))}
	if report.Status < 100 || report.Status > 599 {
		return report, errors.New("--status must be from 100 to 599")
	}
	answer := *cmp.Or(c.Answer, new(""))
	if report.Body, err = textOrFile("--answer", answer); len(report.Body) > toolcall.MaxAnswer {
		report.Cause = toolcall.TooLarge
	}
	header := http.Header{}
	for _, line := range c.Header {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			return report, errors.New("--header must be written 'Name: value'")
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	if !strings.HasPrefix(answer, "@") && !endpoint.Charset.IsUTF8() && header.Get("Content-Type") == "" {
		// What is typed is UTF-8, whatever the system speaks.
		header.Set("Content-Type", payload.MediaTypes[payload.JSON]+"; charset=UTF-8")
	}
	report.Header = header
	return report, err
}

// mcpReport takes a JSON-RPC response with any id, or its result alone.
func mcpReport(kind toolcall.Kind, carrier toolcall.Report) toolcall.Report {
	response := toolcall.ParseRPC(carrier.Body)
	if response.Result == nil && response.Error == nil {
		response.Result = payload.Dialect{}.Read("", carrier.Body).Text
	}
	if carrier.Cause != "" || !response.Answers(response.ID) {
		return carrier.Unsettled()
	}
	return toolcall.Reply{Response: response}.Report(kind, carrier)
}

func object(flag, given string) (jsontext.Value, error) {
	text, err := textOrFile(flag, given)
	if err != nil {
		return nil, err
	}
	// Reading it as an answer drops the byte order mark that an editor may have written.
	canonical, err := arguments.Canonical(payload.Dialect{}.Read("", text).Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return canonical, nil
}

func textOrFile(flag, given string) ([]byte, error) {
	path, isFile := strings.CutPrefix(given, "@")
	if !isFile {
		return []byte(given), nil
	}
	text, err := readPast(path, toolcall.MaxAnswer)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return text, nil
}
