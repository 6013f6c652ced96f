package console

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

const (
	// A form sends its token in formField, and a script in formHeader.
	formField  = "csrf"
	formHeader = "X-Csrf-Token"
	// maxFormBytes lets a form carry what a request to the API can, though encoding may triple it.
	maxFormBytes = 3*contracts.MaxRequestBytes + 4<<10
	writeTimeout = time.Minute
)

var (
	errForged   = contracts.NewProblem(contracts.CodeForbidden, "this form did not come from a page of your present sign-in; reload the page and send it again")
	errTooLarge = contracts.NewProblem(contracts.CodeTooLarge, "the form is too large")
	errBadForm  = contracts.NewProblem(contracts.CodeMalformedRequest, "the form or the address cannot be read")

	sameOrigin http.CrossOriginProtection
)

// exchange is one request, with its form parsed, and the answer to it.
type exchange struct {
	*http.Request
	w       http.ResponseWriter
	console *Console
	// caller has no principal on a public route.
	caller   access.Caller
	browsing access.Browsing
	scopes   []catalog.Scope
	// status is what the answer will have. A handler may change it before it shows a page.
	status int
}

func (c *Console) serve(r route) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		began := time.Now()
		caller := access.Caller{Trace: uuid.Must(uuid.NewV7()), Channel: "console"}
		x := &exchange{Request: request.WithContext(request.Context()), w: w, console: c, caller: caller, status: http.StatusOK}
		if err := x.answer(r); err != nil {
			x.refuse(err)
		}
		c.Observe("console", x.status, time.Since(began))
	}
}

func (x *exchange) admit() (leave func(), err error) {
	if x.caller.Principal == nil {
		return x.console.Gate.AdmitUnproved("", "", x.ContentLength)
	}
	return x.console.Gate.Admit(x.caller.Principal, x.ContentLength)
}

func (x *exchange) answer(r route) (err error) {
	if sameOrigin.Check(x.Request) != nil {
		return errForged
	}
	if !r.public {
		if err := x.resume(x.pass()); err != nil {
			return err
		}
	}
	leave, err := x.admit()
	if err != nil {
		return err
	}
	defer leave()
	if err := x.readForm(); err != nil {
		return err
	}
	if !r.public {
		if err := x.authorize(); err != nil {
			return err
		}
		if x.changes() && !x.vouched() {
			return errForged
		}
	}
	return r.handle(x)
}

func (x *exchange) resume(pass string) (err error) {
	x.browsing, err = x.console.Gate.Resume(x.Context(), pass)
	x.caller.Principal = x.browsing.Principal
	return err
}

func (x *exchange) authorize() (err error) {
	x.scopes, err = x.console.Gate.Scopes(x.Context(), x.caller, x.browsing)
	if err != nil && codeOf(err) == contracts.CodeForbidden {
		// A revoked caller could not even sign out.
		x.caller.Principal = nil
		x.setPass("")
	}
	return err
}

func (x *exchange) readForm() error {
	x.Body = http.MaxBytesReader(x.w, x.Body, maxFormBytes)
	err := x.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	} else if err != nil {
		return errBadForm
	}
	return nil
}

func (x *exchange) changes() bool { return x.Method != http.MethodGet && x.Method != http.MethodHead }

func (x *exchange) vouched() bool {
	given := x.Header.Get(formHeader)
	if given == "" {
		given = x.PostForm.Get(formField)
	}
	return subtle.ConstantTimeCompare([]byte(given), []byte(x.console.Gate.FormToken(x.browsing))) == 1
}

// may decides what a page offers, and never what is allowed.
func (x *exchange) may(scope catalog.Scope) bool { return slices.Contains(x.scopes, scope) }

// redirect answers a form with the page to see next.
func (x *exchange) redirect(path string) error {
	x.status = http.StatusSeeOther
	x.w.Header().Set("Location", path)
	x.w.WriteHeader(x.status)
	return nil
}

func (x *exchange) respond(contentType string, body []byte) {
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(writeTimeout))
	x.w.Header().Set("Content-Type", contentType)
	x.w.WriteHeader(x.status)
	_, _ = x.w.Write(body) // The browser has gone.
}
