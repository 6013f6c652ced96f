package catalog

// ProviderEntry is a model provider as written.
type ProviderEntry struct {
	Name        string                `json:"name" doc:"Names the provider within its tenant."`
	Tenant      string                `json:"tenant" doc:"The tenant that the provider belongs to."`
	Kind        string                `json:"kind" enum:"openai,fastgpt" doc:"The wire format that it speaks."`
	URL         string                `json:"url" doc:"The URL to which /chat/completions is added, such as https://models.example/v1."`
	APIKey      string                `json:"apiKey,omitempty" doc:"${NAME}, holding its key."`
	StoredKey   string                `json:"storedKey,omitempty" doc:"In place of apiKey: the name of a key stored with countersign secret set."`
	AppID       string                `json:"appId,omitempty" doc:"FastGPT only. The app, if the key names none."`
	Models      []string              `json:"models,omitempty" doc:"The models that agents may name. FastGPT needs none."`
	Region      string                `json:"region,omitempty" doc:"A label for its metrics."`
	Price       *PriceEntry           `json:"price,omitempty" doc:"The price of a model that prices does not list."`
	Prices      map[string]PriceEntry `json:"prices,omitempty" doc:"Prices by model."`
	Proxy       string                `json:"proxy,omitempty" doc:"The URL of an HTTP proxy to reach it through. One with a password must be a ${NAME}."`
	LimitField  string                `json:"limitField,omitempty" enum:"max_tokens,max_completion_tokens" doc:"The field that caps a reply. Default: max_completion_tokens at OpenAI and Azure, and max_tokens elsewhere."`
	Timeouts    *TimeoutsEntry        `json:"timeouts,omitempty" doc:"How long each part of a call may take."`
	Retries     *int                  `json:"retries,omitempty" minimum:"0" maximum:"10" doc:"How often a call that may yet succeed is tried again. Default: 2."`
	Circuit     *CircuitEntry         `json:"circuit,omitempty" doc:"When a failing model is left alone."`
	Concurrency *int                  `json:"concurrency,omitempty" minimum:"1" maximum:"65536" doc:"Calls in flight on each node. Default: 2048."`
}

// TimeoutsEntry is a provider's timeouts as written.
type TimeoutsEntry struct {
	Connect    string `json:"connect,omitempty" doc:"To connect, and again for TLS. Default: 3s."`
	FirstToken string `json:"firstToken,omitempty" doc:"Until the first token. Default: 60s."`
	Gap        string `json:"gap,omitempty" doc:"Between two tokens. Default: 60s."`
	Total      string `json:"total,omitempty" doc:"For one attempt. Default: 5m."`
}

// CircuitEntry is a provider's circuit breaker as written.
type CircuitEntry struct {
	Failures *int   `json:"failures,omitempty" minimum:"1" doc:"Failed attempts in a row that open the circuit. Default: 10."`
	OpenFor  string `json:"openFor,omitempty" doc:"How long until one call is let through to try it. Default: 10s."`
}
