package contracts

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

// CatalogOutline is one tenant's agents and tools as they are written, with no address, secret or variable's value.
type CatalogOutline struct {
	Version int            `json:"version"`
	Agents  []AgentOutline `json:"agents"`
	Tools   []ToolOutline  `json:"tools"`
}

// AgentOutline is an agent as written.
type AgentOutline struct {
	Name         string        `json:"name"`
	Provider     string        `json:"provider,omitempty"`
	Model        string        `json:"model,omitempty"`
	Instructions string        `json:"instructions,omitempty"`
	Skills       []string      `json:"skills,omitempty"`
	Tools        []string      `json:"tools,omitempty"`
	Tasks        []TaskOutline `json:"tasks,omitempty"`
}

// TaskOutline names the tool of each of a task's stages.
type TaskOutline struct {
	Name     string `json:"name"`
	Search   string `json:"search"`
	Hold     string `json:"hold,omitempty"`
	Prepare  string `json:"prepare"`
	View     string `json:"view,omitempty" doc:"The expression of its presentation."`
	Renderer string `json:"renderer,omitempty" doc:"The tool that renders that view."`
}

// ToolOutline is a tool as written.
type ToolOutline struct {
	Name        string          `json:"name"`
	Risk        string          `json:"risk" enum:"L0,L1,L2"`
	Binding     string          `json:"binding"`
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	HasCheck    bool            `json:"hasCheck,omitempty"`
	HasStatus   bool            `json:"hasStatus,omitempty"`
	Undo        string          `json:"undo,omitempty" doc:"The tool that reverses it."`
}

// Publication is one version in the catalog's history.
type Publication struct {
	Version int       `json:"version"`
	Digest  string    `json:"digest" doc:"A version that changed only the skills has the digest of the one before."`
	At      time.Time `json:"at"`
	Tenant  string    `json:"tenant,omitempty" doc:"With client, who published it. Neither is given for a node's own file."`
	Client  string    `json:"client,omitempty"`
}

// PublicationList is one page of versions, newest first.
type PublicationList struct {
	Items      []Publication `json:"items"`
	NextCursor string        `json:"nextCursor,omitempty"`
}

// CatalogText is one version of the whole catalog.
type CatalogText struct {
	Publication
	Source  string `json:"source" doc:"As YAML, with variables unexpanded and each client's secret as a variable or a digest."`
	Changes string `json:"changes,omitempty" doc:"A unified diff from the version before."`
}

// CatalogCheckRequest tries a catalog without publishing it.
type CatalogCheckRequest struct {
	Source  string `json:"source"`
	Against int    `json:"against,omitempty" minimum:"0" doc:"The version to compare it with. By default the one in force."`
}

// CatalogCheck has a fault, or else what publishing would do.
type CatalogCheck struct {
	Against  int           `json:"against"`
	Fault    *CatalogFault `json:"fault,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
	Changes  string        `json:"changes,omitempty" doc:"A unified diff from that version. Comments and layout make no difference."`
}

// CatalogFault is the first mistake in a catalog.
type CatalogFault struct {
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// CatalogOutline needs the scope operate or admin.
func (c Client) CatalogOutline(ctx context.Context) (CatalogOutline, error) {
	return send[CatalogOutline](ctx, c, http.MethodGet, "/v2/catalog/outline", noBody{})
}

// CatalogVersions lists what has been published. It needs the scope admin.
func (c Client) CatalogVersions(ctx context.Context, page Page) (PublicationList, error) {
	return send[PublicationList](ctx, c, http.MethodGet, "/v2/catalog/versions"+page.query(map[string]string{}), noBody{})
}

// CatalogText returns one version. It needs the scope admin.
func (c Client) CatalogText(ctx context.Context, version int) (CatalogText, error) {
	return send[CatalogText](ctx, c, http.MethodGet, "/v2/catalog/versions/"+strconv.Itoa(version), noBody{})
}

// CheckCatalog publishes nothing. It needs the scope admin.
func (c Client) CheckCatalog(ctx context.Context, request CatalogCheckRequest) (CatalogCheck, error) {
	return send[CatalogCheck](ctx, c, http.MethodPost, "/v2/catalog/check", request)
}

// ReviseCatalog is PublishCatalog, unless the catalog in force no longer has the digest basedOn.
func (c Client) ReviseCatalog(ctx context.Context, source, basedOn string) (CatalogVersion, error) {
	return send[CatalogVersion](ctx, c, http.MethodPut, "/v2/catalog", CatalogRequest{Source: source, BasedOn: basedOn})
}
