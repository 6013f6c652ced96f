package toolcall

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/countersign-engine/countersign/domain/catalog"
	"github.com/countersign-engine/countersign/domain/expression"
)

const (
	statusUnauthorized = 401
	longestTokenLife   = 30 * 24 * time.Hour
	// renewalMargin is how long before its end a token stops being used, unless that is over half its life.
	renewalMargin = time.Minute
)

// Token is what a login gave.
type Token struct {
	Value   string
	RenewAt time.Time
}

// DraftLogin maps a credential's login, as Request.Draft maps a call.
func DraftLogin(credential *catalog.Credential) (*Draft, error) {
	d := &Draft{Kind: Login, Endpoint: &credential.Login.HTTP, Timeout: credential.Login.Timeout, values: expression.Values{"secrets": credential.Secrets}}
	return d, d.build("login")
}

// ReadToken takes the token from the answer to a login that was asked at the given time. Its error can quote secrets.
func ReadToken(credential *catalog.Credential, r Report, asked time.Time) (Token, error) {
	switch {
	case r.Fault != "":
		return Token{}, errors.New(r.Fault)
	case r.Cause != "":
		return Token{}, fmt.Errorf("login: %s", r.Cause)
	case r.Status/100 != 2:
		return Token{}, fmt.Errorf("login: status %d", r.Status)
	}
	values := expression.Values{"secrets": credential.Secrets, "response": r.response(r.answer().Value())}
	value, err := credential.Login.Token.Text(values)
	if err == nil && (value == "" || !catalog.FitsHeader(value)) {
		err = errors.New("is empty, or holds a control character or an outer space")
	}
	if err != nil {
		return Token{}, fmt.Errorf("login.token: %w", err)
	}
	life, err := lifeOf(credential.Login, values)
	if err != nil {
		return Token{}, fmt.Errorf("login.expiresIn: %s", credential.Hidden.With(value).Text(err.Error()))
	}
	return Token{value, asked.Add(life - min(life/2, renewalMargin))}, nil
}

func lifeOf(login *catalog.Login, values expression.Values) (time.Duration, error) {
	text, err := login.ExpiresIn.Scalar(values)
	if err != nil {
		return 0, err
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestTokenLife.Seconds()) * float64(time.Second)), nil
	}
	return 0, errors.New("must give a number of seconds above 0")
}

// RejectsToken reports whether a tool's answer says that the login's token is no longer good.
func RejectsToken(login *catalog.Login, r Report) bool {
	if r.Delivery != Answered || r.Status == statusUnauthorized || login.Rejected == nil {
		return r.Status == statusUnauthorized
	}
	rejected, err := login.Rejected.Bool(expression.Values{"response": r.response(r.answer().Value())})
	return err == nil && rejected
}
