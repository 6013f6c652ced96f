package catalog

// CredentialEntry is a credential as written.
type CredentialEntry struct {
	Name             string            `json:"name" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"Names the credential within its tenant."`
	Tenant           string            `json:"tenant" pattern:"^[A-Za-z0-9_-]{1,64}$|\\$\\{" doc:"The tenant whose tools may use it."`
	Headers          map[string]string `json:"headers,omitempty" doc:"Secret headers. Each is ${NAME}, alone or after a scheme such as Bearer."`
	Query            map[string]string `json:"query,omitempty" doc:"Secret query parameters. Each is ${NAME}."`
	Secrets          map[string]string `json:"secrets,omitempty" doc:"What login and signature can read as secrets.KEY. Each is ${NAME}."`
	Login            *LoginEntry       `json:"login,omitempty" doc:"A call that gives a token, which is kept until shortly before it expires."`
	Signature        *SignatureEntry   `json:"signature,omitempty" doc:"Headers and query parameters that are computed from each request."`
	StandardWebhooks string            `json:"standardWebhooks,omitempty" doc:"${NAME}, holding a whsec_ key with which each request is signed as Standard Webhooks."`
	TLS              *TLSEntry         `json:"tls,omitempty" doc:"A client certificate and a private CA."`
}

// LoginEntry is a credential's login as written.
type LoginEntry struct {
	HTTP      HTTPEntry         `json:"http" doc:"The request. Its expressions read secrets."`
	Token     string            `json:"token" doc:"CEL over response that gives the token."`
	ExpiresIn string            `json:"expiresIn,omitempty" doc:"CEL over response that gives the token's life in seconds. Default: 300."`
	Headers   map[string]string `json:"headers,omitempty" doc:"The headers that carry the token, each CEL over token and secrets. Default: Authorization, as Bearer."`
	Query     map[string]string `json:"query,omitempty" doc:"The query parameters that carry the token, each CEL over token and secrets."`
	Rejected  string            `json:"rejected,omitempty" doc:"CEL over a tool's response: the token is no longer good. Status 401 always means that."`
}

// SignatureEntry is a credential's signature as written.
type SignatureEntry struct {
	Headers map[string]string `json:"headers,omitempty" doc:"Each is CEL over request, now, nonce, secrets and token."`
	Query   map[string]string `json:"query,omitempty" doc:"Each is CEL over request, now, nonce, secrets and token."`
}

// TLSEntry is a credential's TLS section as written.
type TLSEntry struct {
	Certificate string `json:"certificate,omitempty" doc:"The client's certificate chain in PEM, or a ${NAME} that holds it."`
	Key         string `json:"key,omitempty" doc:"${NAME}, holding the certificate's private key in PEM."`
	CA          string `json:"ca,omitempty" doc:"The only authorities to trust, in PEM, or a ${NAME} that holds them. Default: the machine's."`
}
