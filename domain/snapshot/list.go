package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
	"github.com/countersign-engine/countersign/domain/wording"
)

// List turns a search's result into candidates, each id once. Its error can quote the result.
func List(rules catalog.Candidates, criteria, result jsontext.Value, language wording.Language) (Listing, error) {
	listing := Listing{Criteria: criteria}
	values, err := expression.Bind(map[string]jsontext.Value{"criteria": criteria, "result": result})
	if err != nil {
		return listing, err
	}
	raw, err := rules.Items.JSON(values)
	if err != nil {
		return listing, fmt.Errorf("candidates.items: %w", err)
	}
	var items []jsontext.Value
	if err := json.Unmarshal(raw, &items); err != nil || items == nil {
		return listing, errors.New("candidates.items: must give a list")
	}
	for i, item := range items {
		if len(listing.Candidates) == rules.Limit {
			listing.More = len(items) - i
			break
		}
		c, err := candidate(rules, item, language)
		if err != nil {
			return listing, err
		}
		if !slices.ContainsFunc(listing.Candidates, func(other Candidate) bool { return other.ID == c.ID }) {
			listing.Candidates = append(listing.Candidates, c)
		}
	}
	return listing, nil
}

func candidate(rules catalog.Candidates, item jsontext.Value, language wording.Language) (Candidate, error) {
	c := Candidate{Data: item}
	values, err := expression.Bind(map[string]jsontext.Value{"item": item})
	if err != nil {
		return c, err
	}
	values["language"] = expression.Text(string(language))
	if c.ID, err = rules.ID.Scalar(values); err != nil || c.ID == "" {
		return c, errors.Join(errors.New("candidates.id: gave no id"), err)
	}
	if c.Label, err = rules.Label.Text(values); err != nil {
		return c, fmt.Errorf("candidates.label: %w", err)
	}
	c.Label = catalog.Reveal(strings.Join(strings.Fields(c.Label), " "))
	for _, program := range rules.Names {
		// An item that lacks one of the names can still be picked by the others.
		if name, err := program.Scalar(values); err == nil && name != "" {
			c.Names = append(c.Names, name)
		}
	}
	return c, nil
}
