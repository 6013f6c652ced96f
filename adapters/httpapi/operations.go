package httpapi

import (
	"reflect"
	"slices"
)

var (
	text   = reflect.TypeFor[string]()
	cursor = Parameter{"cursor", "The nextCursor of the page before.", text}
	limit  = Parameter{"limit", "At most this many items: 50 by default, and up to 500.", reflect.TypeFor[int]()}
)

// Operations lists every route under /v2.
func (a *API) Operations() []Operation {
	return slices.Concat(
		a.commandOperations(),
		a.conversationOperations(),
		a.turnOperations(),
		a.toolOperations(),
		a.providerOperations(),
		a.keyOperations(),
		a.custodyOperations(),
		a.logOperations(),
		a.traceOperations(),
		a.usageOperations(),
		a.oversightOperations(),
		a.catalogOperations(),
		a.accessOperations(),
		a.knowledgeOperations(),
	)
}
