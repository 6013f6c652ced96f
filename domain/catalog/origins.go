package catalog

import (
	"net/url"
	"slices"
	"strings"
)

// AllowsOrigin reports whether a page from the origin may call the API.
func (c *Catalog) AllowsOrigin(origin string) bool { return slices.Contains(c.origins, origin) }

// addOrigins writes each as a browser does: in lower case, with no final slash and no default port.
func (c *compiler) addOrigins(written []string, list position) {
	for i, entry := range written {
		origin := strings.ToLower(strings.TrimSuffix(c.expand(entry, list.index(i)), "/"))
		parsed, err := url.Parse(origin)
		if err != nil || parsed.Host == "" || origin != parsed.Scheme+"://"+parsed.Host || strings.Contains(origin, "*") {
			c.failf(list.index(i), "%.80q is not an origin; write a scheme and a host, such as https://kiosk.example, with no path or wildcard", entry)
			continue
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
		c.catalog.origins = append(c.catalog.origins, strings.TrimSuffix(origin, defaultPort))
	}
}
