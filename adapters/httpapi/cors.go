package httpapi

import "net/http"

const allowOrigin = "Access-Control-Allow-Origin"

// crossOrigin lets pages from the catalog's origins call the API. Any other origin gets no permission, which
// its browser enforces. No credential is ambient, so none is allowed to travel by itself.
func (a *API) crossOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if origin == "" || !a.Gate.AllowsOrigin(r.Context(), origin) {
			next.ServeHTTP(w, r)
			return
		}
		header := w.Header()
		header.Set("Vary", "Origin")
		header.Set(allowOrigin, origin)
		if r.Method != http.MethodOptions {
			header.Set("Access-Control-Expose-Headers", "Retry-After, Mcp-Session-Id")
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key, Last-Event-ID, Prefer, traceparent, Cache-Control, Mcp-Session-Id, Mcp-Protocol-Version")
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
	})
}
