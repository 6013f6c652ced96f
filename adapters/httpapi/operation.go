package httpapi

import (
	"cmp"
	"net/http"
	"reflect"
	"time"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/commands/turn"
)

// Operation is one route. The OpenAPI file is generated from these, so it cannot drift from what is served.
type Operation struct {
	Name, Method, Path, Summary string
	Status                      int
	// Waits means that it takes an idempotency key and a Prefer header, and may answer 202.
	Waits bool
	// Keyed means that it takes an idempotency key alone, and Streams that its answer is a turn's frames.
	Keyed, Streams bool
	Query          []Parameter
	// Request and Response are nil where there is no body.
	Request, Response reflect.Type

	// pass, if set, finds a sealed pass that the use case takes in place of a credential.
	pass   func(*exchange) string
	use    access.Use
	handle func(*exchange) (body []byte, err error)
}

// Parameter is a query parameter. Any other is refused.
type Parameter struct {
	Name, Description string
	Type              reflect.Type
}

// none stands for the body of a request or an answer that has none.
type none struct{}

// exchange is an authenticated request, and the status that it will get if it succeeds.
type exchange struct {
	*http.Request
	caller access.Caller
	status int
	pass   string
	stream *turn.Stream
	// leave gives back its share of the node.
	leave func()
}

func (x *exchange) release() {
	if x.leave != nil {
		x.leave()
	}
}

func bodyType[T any]() reflect.Type {
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}

func operation[In, Out any](o Operation, handle func(*exchange, In) (Out, error)) Operation {
	o.Request, o.Response = bodyType[In](), bodyType[Out]()
	o.handle = func(x *exchange) ([]byte, error) {
		var in In
		if err := decode(x.Request, &in); err != nil {
			return nil, err
		}
		out, err := handle(x, in)
		if err != nil || o.Response == nil {
			return nil, err
		}
		return encode(out), nil
	}
	return o
}

func (a *API) serve(o Operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{Request: r, caller: access.Caller{Trace: traceOf(r), Channel: "http"}, status: o.Status}
		defer a.watch(o, x)()
		defer x.release()
		if body, err := a.answer(o, x); err != nil {
			x.status = a.refuse(w, r, x.caller.Trace, err)
		} else if x.stream != nil {
			x.status = sendStream(w, r, x.stream)
		} else {
			respond(w, x.status, jsonType, body)
		}
	}
}

// watch times an exchange, until what it returns is called.
func (a *API) watch(o Operation, x *exchange) (done func()) {
	began, end := time.Now(), func(int) {}
	if a.Span != nil {
		end = a.Span(o.Method, o.Path, x.caller.Trace, parentSpan(x.Request))
	}
	return func() {
		a.Observe(o.Name, x.status, time.Since(began))
		end(x.status)
	}
}

func (a *API) answer(o Operation, x *exchange) (body []byte, err error) {
	if o.pass != nil {
		x.pass = o.pass(x)
	}
	// A pass's principal only pays for the request. What the pass allows is the use case's to say.
	var holder access.Pass
	if x.pass == "" {
		x.caller.Principal, err = a.authenticate(x)
	} else {
		holder, err = a.Gate.Redeem(o.use, x.pass)
	}
	if err == nil {
		err = a.admit(x, cmp.Or(x.caller.Principal, holder.Principal))
	}
	if err != nil {
		return nil, err
	}
	if err := checkQuery(x.URL.RawQuery, o.Query); err != nil {
		return nil, err
	}
	return o.handle(x)
}
