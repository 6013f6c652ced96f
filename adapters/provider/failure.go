package provider

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign-engine/countersign/domain/model"
)

const (
	maxComplaint  = 64 << 10
	maxRetryAfter = 24 * time.Hour
)

// reasons are the servers' own names for failures that their status alone would misreport.
var reasons = map[string]model.Code{
	"invalid_api_key":        model.Unauthorized,
	"authentication_error":   model.Unauthorized,
	"insufficient_quota":     model.Unauthorized,
	"Arrearage":              model.Unauthorized,
	"aiPointsNotEnough":      model.Unauthorized,
	"rate_limit_exceeded":    model.RateLimited,
	"rate_limit_error":       model.RateLimited,
	"tooManyRequest":         model.RateLimited,
	"content_filter":         model.Filtered,
	"data_inspection_failed": model.Filtered,
}

// complaint is how servers describe a failure, either bare or under "error". Its message is never read.
type complaint struct {
	Error      jsontext.Value `json:"error"`
	Code       jsontext.Value `json:"code"`
	Type       jsontext.Value `json:"type"`
	StatusText jsontext.Value `json:"statusText"`
}

func refusal(response *http.Response, now time.Time) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxComplaint))
	return &model.Error{Code: classify(body, response.StatusCode), Status: response.StatusCode, RetryAfter: retryAfter(response.Header, now)}
}

// classify names the failure that a body describes.
func classify(body []byte, status int) model.Code {
	var c complaint
	if json.Unmarshal(body, &c, lenient) == nil && c.Error.Kind() == '{' {
		_ = json.Unmarshal(c.Error.Clone(), &c, lenient)
	}
	if strings.HasPrefix(textOf(c.StatusText), "unAuth") {
		return model.Unauthorized
	}
	// Inside a 200, the status that would have been sent is often given as the code.
	inner, _ := strconv.Atoi(strings.Trim(string(c.Code), `"`))
	return cmp.Or(reasons[textOf(c.Code)], reasons[textOf(c.Type)], reasons[textOf(c.StatusText)], byStatus(status), byStatus(inner), model.Failed)
}

func byStatus(status int) model.Code {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden:
		return model.Unauthorized
	case http.StatusTooManyRequests:
		return model.RateLimited
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return model.TimedOut
	}
	return ""
}

func retryAfter(header http.Header, now time.Time) time.Duration {
	if wait := count(header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return min(max(at.Sub(now), 0), maxRetryAfter)
	}
	return count(header.Get("Retry-After"), time.Second)
}

func count(text string, unit time.Duration) time.Duration {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(unit), float64(maxRetryAfter)))
	}
	return 0
}
