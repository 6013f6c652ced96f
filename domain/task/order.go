package task

import (
	"maps"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/identity"
)

// Order is what a step of a task asks a tool for. It comes from the catalog, the chosen candidate and the
// hold's own result, and never from a caller or a model.
type Order struct {
	Tool         string
	Arguments    jsontext.Value
	Conversation uuid.UUID
	// Summary and ExpiresBy are zero where the tool's own apply.
	Summary   string
	ExpiresBy time.Time
}

// Principal is the authority under which a choice is followed up.
func (b Board) Principal(c *Chosen) *identity.Principal {
	return &identity.Principal{
		Tenant: b.Tenant, Actor: c.By, Person: c.Content.Person, SubjectRef: b.Subject,
		Scopes: []catalog.Scope{catalog.ScopeCommands}, Attributes: c.Content.Attributes, Visit: c.Visit,
	}
}

// HoldOrder is the write that a choice runs. Its error can quote content.
func (b Board) HoldOrder(rules *catalog.Task, c *Chosen) (Order, error) {
	values, err := b.values(c, nil)
	if err != nil {
		return Order{}, err
	}
	args, err := rules.Hold.Arguments.JSON(values)
	return Order{Tool: rules.Hold.Tool.Name, Arguments: args, Conversation: c.Conversation}, err
}

// FinalOrder is the write that the user is asked to confirm, given the hold's result. Its error can quote content.
func (b Board) FinalOrder(rules *catalog.Task, c *Chosen, hold jsontext.Value) (Order, error) {
	order := Order{Tool: rules.Prepare.Tool.Name, Conversation: c.Conversation}
	values, err := b.values(c, hold)
	if err == nil {
		order.Arguments, err = rules.Prepare.Arguments.JSON(values)
	}
	if err == nil && rules.Prepare.Summary != nil {
		order.Summary, err = catalog.Summarise(rules.Prepare.Summary, values)
	}
	if err == nil && rules.Hold != nil && rules.Hold.ExpiresAt != nil {
		order.ExpiresBy, err = instant(rules.Hold.ExpiresAt, values)
	}
	return order, err
}

func (b Board) values(c *Chosen, hold jsontext.Value) (expression.Values, error) {
	person, err := b.Principal(c).Inputs(jsontext.Value("{}"), uuid.Nil).Values()
	if err != nil {
		return nil, err
	}
	values, err := expression.Bind(map[string]jsontext.Value{"item": c.Content.Candidate.Data, "hold": hold})
	if err != nil {
		return nil, err
	}
	maps.Copy(values, person)
	values["label"], values["language"] = expression.Text(c.Content.Candidate.Label), expression.Text(string(c.Language))
	return values, nil
}

func instant(program *expression.Program, values expression.Values) (time.Time, error) {
	text, err := program.Text(values)
	if err != nil {
		return time.Time{}, err
	}
	at, err := time.Parse(time.RFC3339, text)
	return at.UTC().Truncate(time.Microsecond), err
}
