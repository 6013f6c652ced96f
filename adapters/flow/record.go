package flow

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/toolcall"
)

const noSuchRecord = "The record does not exist, or is not in your organisation."

// planForRecord reads the record, and begins a plan if it is in the user's organisation.
func (e *errand) planForRecord(ctx context.Context) (plan toolcall.Plan, err error) {
	if err := e.readRecord(ctx); err != nil {
		return plan, err
	}
	rules := e.Object.Record
	if err := e.require("record.organisation", rules.Organisation, e.request.Principal.Organisation); err != nil {
		return plan, err
	}
	if err := e.require("record.id", rules.ID, e.args.RecordID); err != nil {
		return plan, err
	}
	plan.BusinessKey = e.Object.BusinessKey(e.args.RecordID)
	if rules.Label != nil {
		if plan.Label, err = rules.Label.Scalar(e.values); err != nil {
			return plan, atKey("record.label", err)
		}
	}
	if rules.Variables != nil {
		if plan.Variables, err = rules.Variables.JSON(e.values); err == nil && plan.Variables.Kind() != '{' {
			err = errors.New("must give a map")
		}
	}
	return plan, atKey("record.variables", err)
}

// readRecord sets the variable record. Nothing of the record but the plan goes into a report.
func (e *errand) readRecord(ctx context.Context) (err error) {
	read := e.request
	read.Tool = e.Object.Record.Read
	if read.Arguments, err = json.Marshal(toolcall.FlowArguments{RecordID: e.args.RecordID}); err != nil {
		return err
	}
	report := e.Records.Read(ctx, read)
	e.asked = append(e.asked, report.Target)
	outcome := toolcall.JudgeRead(read, report)
	switch answered := report.Delivery == toolcall.Answered; {
	case outcome.Verdict == toolcall.Succeeded:
		e.values["record"], err = expression.JSON(outcome.Result)
		return atKey("record", err)
	case outcome.Verdict == toolcall.Failed && answered && report.Status != http.StatusUnauthorized && report.Status != http.StatusTooManyRequests:
		return refuse(toolcall.StatusNotYours, cmp.Or(outcome.Reason, noSuchRecord))
	}
	report.Cause, report.Fault, report.Body = cmp.Or(report.Cause, toolcall.NotUnderstood), cmp.Or(report.Fault, outcome.Fault), nil
	return &halt{report}
}

// require refuses unless the rule, if there is one, gives the text.
func (e *errand) require(key string, rule *expression.Program, want string) error {
	if rule == nil {
		return nil
	}
	got, err := rule.Scalar(e.values)
	if err == nil && got != want {
		return refuse(toolcall.StatusNotYours, noSuchRecord)
	}
	return atKey(key, err)
}
