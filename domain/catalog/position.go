package catalog

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/countersign-engine/countersign/domain/arguments"
)

// A position is a place in the document. For a key that is not there, it has no node and its parent's line.
type position struct {
	node *node
	line int
	path string
}

func (p position) key(name string) position {
	if p.node != nil {
		if i := slices.IndexFunc(p.node.members, func(m member) bool { return m.key == name }); i >= 0 {
			return p.member(p.node.members[i])
		}
	}
	return position{nil, p.line, arguments.JoinField(p.path, name)}
}

func (p position) member(m member) position {
	return position{m.value, m.line, arguments.JoinField(p.path, m.key)}
}

func (p position) index(i int) position {
	item := p.node.items[i]
	return position{item, item.line, p.path + "[" + strconv.Itoa(i) + "]"}
}

func (p position) follow(steps []string) position {
	for _, step := range steps {
		if i, err := strconv.Atoi(step); err == nil && p.node != nil && 0 <= i && i < len(p.node.items) {
			p = p.index(i)
		} else {
			p = p.key(step)
		}
	}
	return p
}

func (p position) errorf(format string, args ...any) *Error {
	return &Error{p.line, p.path, fmt.Sprintf(format, args...)}
}
