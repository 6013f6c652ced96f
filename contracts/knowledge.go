package contracts

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// SkillsRequest replaces every tenant's skills.
type SkillsRequest struct {
	Files map[string]string `json:"files" doc:"The text of each skill, by its path: TENANT/NAME.md."`
}

// SkillsVersion identifies the skills in force.
type SkillsVersion struct {
	CatalogVersion int    `json:"catalogVersion" doc:"The version that has these skills, as traces give it."`
	Digest         string `json:"digest,omitempty" doc:"Left out if there are no skills."`
	Skills         int    `json:"skills" doc:"How many there are."`
}

// DocumentRequest puts a document.
type DocumentRequest struct {
	Text string `json:"text" doc:"Markdown or plain text, up to 256 KiB."`
}

// Document is one of a tenant's documents, without its text.
type Document struct {
	Name      string    `json:"name"`
	Version   int       `json:"version" doc:"It rises with each change."`
	Bytes     int       `json:"bytes"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// DocumentList is a page of documents, in no particular order.
type DocumentList struct {
	Items      []Document `json:"items"`
	NextCursor string     `json:"nextCursor,omitempty"`
}

// Index describes a tenant's search index.
type Index struct {
	Documents int       `json:"documents"`
	Passages  int       `json:"passages"`
	BuiltAt   time.Time `json:"builtAt"`
}

// Retrieval is the result of a retrieval tool.
type Retrieval struct {
	// Passages has the best first.
	Passages []Passage `json:"passages"`
}

// Passage is a short stretch of a document.
type Passage struct {
	Document string `json:"document"`
	// Heading is the headings that it stands under, outermost first.
	Heading string `json:"heading,omitempty"`
	Text    string `json:"text"`
}

// ReloadSkills puts the files in force on every node, in place of all skills. It needs the scope admin.
func (c Client) ReloadSkills(ctx context.Context, files map[string]string) (SkillsVersion, error) {
	return send[SkillsVersion](ctx, c, http.MethodPut, "/v2/skills", SkillsRequest{Files: files})
}

// PutDocument adds a document, or replaces the one of that name. It needs the scope documents.
func (c Client) PutDocument(ctx context.Context, name, text string, options ...Option) (Document, error) {
	return send[Document](ctx, c, http.MethodPut, documentPath(name), DocumentRequest{Text: text}, options...)
}

// DeleteDocument withdraws a document. It needs the scope documents.
func (c Client) DeleteDocument(ctx context.Context, name string, options ...Option) error {
	_, err := send[noBody](ctx, c, http.MethodDelete, documentPath(name), noBody{}, options...)
	return err
}

func documentPath(name string) string { return "/v2/documents/" + url.PathEscape(name) }

// Documents lists the tenant's documents. It needs the scope documents.
func (c Client) Documents(ctx context.Context, page Page) (DocumentList, error) {
	return send[DocumentList](ctx, c, http.MethodGet, "/v2/documents"+page.query(map[string]string{}), noBody{})
}

// RebuildIndex makes the tenant's search index anew from the log. It needs the scope documents.
func (c Client) RebuildIndex(ctx context.Context) (Index, error) {
	return send[Index](ctx, c, http.MethodPost, "/v2/index/rebuild", noBody{})
}
