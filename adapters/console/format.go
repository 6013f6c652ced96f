package console

import (
	"fmt"
	"html/template"
	"strings"
	"time"
)

// functions are what every template may call.
var functions = template.FuncMap{
	"badge":    badge,
	"when":     when,
	"duration": duration,
	"short":    short,
	"grouped":  grouped,
}

// tones gives a state its look. Each has a sign and a border of its own, as well as a colour.
var tones = map[string]string{
	"PREPARED": "waiting", "CHOOSING": "waiting", "CONFIRMING": "waiting",
	"CONFIRMED": "running", "EXECUTING": "running", "RUNNING": "running", "HOLDING": "running",
	"SUCCEEDED": "good", "COMPLETED": "good",
	"REJECTED": "rejected", "CANCELLED": "rejected", "REFUSED": "rejected",
	"EXPIRED": "expired",
	"FAILED":  "failed",
	"UNKNOWN": "unknown",
}

// badge takes a state of any string type.
func badge(state any) template.HTML {
	text := fmt.Sprint(state)
	if text == "" {
		return ""
	}
	return template.HTML(`<span class="badge ` + tones[strings.ToUpper(text)] + `">` + template.HTMLEscapeString(text) + `</span>`)
}

// when is in UTC, as logs are, so that people in different places read the same time.
func when(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format("2006-01-02 15:04:05") + " UTC"
}

func duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// short keeps the end of an id, since those made in time order begin alike.
func short(id string) string {
	const kept = 8
	if len(id) <= kept {
		return id
	}
	return "…" + id[len(id)-kept:]
}

// grouped writes a count with its thousands set apart.
func grouped(n int64) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > strings.Count(digits, "-"); i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
