package main

import (
	"errors"
	"regexp"
	"strings"

	"github.com/countersign-engine/countersign/domain/command"
)

var diagram = regexp.MustCompile("(?s)```mermaid\n.*?```")

func withLifecycle(page []byte) ([]byte, error) {
	if !diagram.Match(page) {
		return nil, errors.New("there is no Mermaid block to draw the lifecycle in")
	}
	return diagram.ReplaceAllLiteral(page, []byte("```mermaid\n"+strings.TrimSpace(command.Lifecycle.Diagram())+"\n```")), nil
}
