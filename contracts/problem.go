package contracts

import (
	"fmt"
	"net/http"
	"time"
)

// The limits on a request.
const (
	MaxRequestBytes = 1 << 20
	MaxNesting      = 64
	// MaxNameLength bounds ids and idempotency keys, in characters.
	MaxNameLength = 256
	// MaxNoteLength bounds a reason or an operator's evidence, in characters.
	MaxNoteLength = 8192
	// MaxPageSize bounds the limit of a list.
	MaxPageSize = 500
)

// Code is the stable name of a kind of problem.
type Code string

// The codes.
const (
	CodeIdempotencyKeyRequired Code = "IDEMPOTENCY_KEY_REQUIRED"
	CodeMalformedRequest       Code = "MALFORMED_REQUEST"
	CodeUnauthenticated        Code = "UNAUTHENTICATED"
	CodeForbidden              Code = "FORBIDDEN"
	CodeUserRequired           Code = "USER_REQUIRED"
	CodeNotFound               Code = "NOT_FOUND"
	CodeMethodNotAllowed       Code = "METHOD_NOT_ALLOWED"
	CodeCommandNotPending      Code = "COMMAND_NOT_PENDING"
	CodeDigestMismatch         Code = "DIGEST_MISMATCH"
	CodePolicyChanged          Code = "POLICY_CHANGED"
	CodeEquivalentCommandOpen  Code = "EQUIVALENT_COMMAND_OPEN"
	CodeResultVersionConflict  Code = "RESULT_VERSION_CONFLICT"
	CodeCheckRefused           Code = "CHECK_REFUSED"
	CodeTurnInProgress         Code = "TURN_IN_PROGRESS"
	CodeResultExpired          Code = "RESULT_EXPIRED"
	CodeChainBroken            Code = "CHAIN_BROKEN"
	CodeCatalogChanged         Code = "CATALOG_CHANGED"
	CodeCommandExpired         Code = "COMMAND_EXPIRED"
	CodeContentErased          Code = "CONTENT_ERASED"
	CodeLegalHold              Code = "LEGAL_HOLD"
	CodeErasureBlocked         Code = "ERASURE_BLOCKED"
	CodeKeyRingNotShared       Code = "KEY_RING_NOT_SHARED"
	CodeTooLarge               Code = "TOO_LARGE"
	CodeInvalidArgument        Code = "INVALID_ARGUMENT"
	CodeIdempotencyKeyReused   Code = "IDEMPOTENCY_KEY_REUSED"
	CodeSensitiveData          Code = "SENSITIVE_DATA"
	CodeContentRejected        Code = "CONTENT_REJECTED"
	CodeContentCheckFailed     Code = "CONTENT_CHECK_FAILED"
	CodeRateLimited            Code = "RATE_LIMITED"
	CodeBudgetExceeded         Code = "BUDGET_EXCEEDED"
	CodeInternal               Code = "INTERNAL"
	CodeToolFailed             Code = "TOOL_FAILED"
	CodeUnavailable            Code = "UNAVAILABLE"
)

// Statuses gives the HTTP status of every code.
var Statuses = map[Code]int{
	CodeIdempotencyKeyRequired: http.StatusBadRequest,
	CodeMalformedRequest:       http.StatusBadRequest,
	CodeUnauthenticated:        http.StatusUnauthorized,
	CodeForbidden:              http.StatusForbidden,
	CodeUserRequired:           http.StatusForbidden,
	CodeNotFound:               http.StatusNotFound,
	CodeMethodNotAllowed:       http.StatusMethodNotAllowed,
	CodeCommandNotPending:      http.StatusConflict,
	CodeDigestMismatch:         http.StatusConflict,
	CodePolicyChanged:          http.StatusConflict,
	CodeEquivalentCommandOpen:  http.StatusConflict,
	CodeResultVersionConflict:  http.StatusConflict,
	CodeCheckRefused:           http.StatusConflict,
	CodeTurnInProgress:         http.StatusConflict,
	CodeResultExpired:          http.StatusGone,
	CodeChainBroken:            http.StatusConflict,
	CodeCatalogChanged:         http.StatusConflict,
	CodeCommandExpired:         http.StatusGone,
	CodeContentErased:          http.StatusGone,
	CodeLegalHold:              http.StatusConflict,
	CodeErasureBlocked:         http.StatusConflict,
	CodeKeyRingNotShared:       http.StatusConflict,
	CodeTooLarge:               http.StatusRequestEntityTooLarge,
	CodeInvalidArgument:        http.StatusUnprocessableEntity,
	CodeIdempotencyKeyReused:   http.StatusUnprocessableEntity,
	CodeSensitiveData:          http.StatusUnprocessableEntity,
	CodeContentRejected:        http.StatusUnprocessableEntity,
	CodeContentCheckFailed:     http.StatusBadGateway,
	CodeRateLimited:            http.StatusTooManyRequests,
	CodeBudgetExceeded:         http.StatusTooManyRequests,
	CodeInternal:               http.StatusInternalServerError,
	CodeToolFailed:             http.StatusBadGateway,
	CodeUnavailable:            http.StatusServiceUnavailable,
}

// Problem is an error in the form of RFC 9457.
type Problem struct {
	Title     string `json:"title"`
	Status    int    `json:"status"`
	Code      Code   `json:"code"`
	Detail    string `json:"detail"`
	TraceID   string `json:"traceId"`
	Field     string `json:"field,omitempty" doc:"The field at fault, with INVALID_ARGUMENT."`
	State     State  `json:"state,omitempty" doc:"The state of the command that is not pending, or of the one in commandId."`
	TurnID    string `json:"turnId,omitempty" doc:"With TURN_IN_PROGRESS, the turn that is running."`
	CommandID string `json:"commandId,omitempty" doc:"With EQUIVALENT_COMMAND_OPEN, the open command if it is the caller's own. With ERASURE_BLOCKED, the one in the way."`

	Verification *Verification `json:"verification,omitempty" doc:"With CHAIN_BROKEN, all that was found."`
	// RetryAfter travels in the header of that name.
	RetryAfter time.Duration `json:"-"`
}

// NewProblem returns a problem with the status and title of its code.
func NewProblem(code Code, detail string) *Problem {
	return &Problem{Title: http.StatusText(Statuses[code]), Status: Statuses[code], Code: code, Detail: detail}
}

// InvalidArgument returns the problem of a field whose value cannot be accepted.
func InvalidArgument(field, reason string) *Problem {
	problem := NewProblem(CodeInvalidArgument, field+": "+reason)
	problem.Field = field
	return problem
}

func (p *Problem) Error() string { return fmt.Sprintf("%s: %s", p.Code, p.Detail) }
