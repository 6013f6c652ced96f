package provider

import (
	"strings"
	"sync/atomic"

	"github.com/countersign-engine/countersign/domain/model"
)

const (
	// maxText bounds the answer and the thinking together.
	maxText    = 2 << 20
	thinkOpen  = "<think>"
	thinkClose = "</think>"
)

// transcript gathers what a model says, and keeps its thinking apart.
type transcript struct {
	onText         func(string)
	silence        silence
	text, thinking strings.Builder
	size           int
	// held is the end of what has arrived, while it may yet become a tag.
	held            string
	inTags, thought bool
	// taken is set, on the transport's goroutine, once the request is on its way. refused means that it was turned away.
	taken   atomic.Bool
	refused bool
}

// think takes what the provider has marked as thinking.
func (t *transcript) think(piece string) model.Code {
	failure := t.count(piece)
	if failure == "" {
		t.thinking.WriteString(piece)
	}
	return failure
}

// say takes a piece of the answer, in which there may be thinking between tags.
func (t *transcript) say(piece string) model.Code {
	if failure := t.count(piece); failure != "" {
		return failure
	}
	rest := t.held + piece
	for before, after, found := strings.Cut(rest, t.nextTag()); found; before, after, found = strings.Cut(rest, t.nextTag()) {
		t.keep(before)
		rest, t.inTags, t.thought = after, !t.inTags, true
	}
	certain := len(rest) - overlap(rest, t.nextTag())
	t.keep(rest[:certain])
	t.held = strings.Clone(rest[certain:])
	return ""
}

func (t *transcript) count(piece string) model.Code {
	if t.size += len(piece); t.size > maxText {
		return model.Broken
	}
	if piece != "" {
		t.silence.restart()
	}
	return ""
}

func (t *transcript) nextTag() string {
	if t.inTags {
		return thinkClose
	}
	return thinkOpen
}

// overlap is the length of the longest end of text with which the tag begins.
func overlap(text, tag string) int {
	n := min(len(text), len(tag)-1)
	for n > 0 && !strings.HasSuffix(text, tag[:n]) {
		n--
	}
	return n
}

func (t *transcript) keep(piece string) {
	if t.inTags {
		t.thinking.WriteString(piece)
		return
	}
	if t.thought && t.text.Len() == 0 {
		piece = strings.TrimLeft(piece, " \r\n")
	}
	if piece == "" {
		return
	}
	t.text.Grow(len(piece)) // Grow doubles, where writing alone would add a quarter and copy far more.
	t.text.WriteString(piece)
	// A slow listener is not a silent provider.
	t.silence.pause()
	t.onText(piece)
	t.silence.restart()
}

// flush gives up waiting for the rest of a tag.
func (t *transcript) flush() {
	t.keep(t.held)
	t.held = ""
}

func (t *transcript) reply(usage model.Usage) model.Reply {
	return model.Reply{Text: t.text.String(), Thinking: t.thinking.String(), Usage: usage, Taken: t.taken.Load() && !t.refused}
}
