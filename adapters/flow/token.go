package flow

import (
	"maps"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"github.com/countersign-engine/countersign/domain/event"
)

const tokenLife = 60 * time.Second

// mint signs the user's identity for one request. It returns no token for an engine with a service account.
func (e *errand) mint() (string, error) {
	engine := e.Object.Engine
	if engine.Delegation == nil {
		return "", nil
	}
	claims, err := e.furtherClaims()
	if err != nil {
		return "", atKey("delegation.claims", err)
	}
	now, p := time.Now(), e.request.Principal
	maps.Copy(claims, jwt.MapClaims{
		"iss": engine.Account, "aud": engine.Delegation.Audience, "sub": e.user, "jti": uuid.NewString(),
		"iat": now.Unix(), "exp": now.Add(tokenLife).Unix(), "scope": e.request.Tool.Source.Key,
		"client_id": p.Client, "tenant": p.Tenant, "organisation": p.Organisation,
		"trace_id": event.TraceText(e.request.Trace), "command_id": e.request.Command.String(),
	})
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(engine.Delegation.Key)
}

func (e *errand) furtherClaims() (jwt.MapClaims, error) {
	claims, program := jwt.MapClaims{}, e.Object.Engine.Delegation.Claims
	if program == nil {
		return claims, nil
	}
	var members map[string]jsontext.Value
	raw, err := program.JSON(e.values)
	if err == nil {
		err = json.Unmarshal(raw, &members)
	}
	for name, value := range members {
		claims[name] = value
	}
	return claims, err
}
