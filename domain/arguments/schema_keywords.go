package arguments

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A subschema is one object in a schema. It is nil for true, false and anything malformed,
// which the metaschema judges later.
type subschema map[string]any

func asSubschema(value any) subschema {
	object, _ := value.(map[string]any)
	return object
}

var (
	keywordsWithOne  = strings.Fields("additionalProperties unevaluatedProperties propertyNames items unevaluatedItems contains not if then else contentSchema")
	keywordsWithList = strings.Fields("allOf anyOf oneOf prefixItems")
	keywordsWithMap  = strings.Fields("$defs properties patternProperties dependentSchemas")
	keywordsNesting  = slices.Concat(keywordsWithOne, keywordsWithList, keywordsWithMap)
	keywords         = slices.Concat(keywordsNesting, strings.Fields(`$schema $ref $comment type enum const format
		multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength pattern
		maxItems minItems uniqueItems maxContains minContains maxProperties minProperties required dependentRequired
		title description default deprecated readOnly writeOnly examples contentEncoding contentMediaType`))

	// keywordsBranching apply to the same value as their parent, but only sometimes.
	keywordsBranching = strings.Fields("anyOf oneOf then else dependentSchemas")
	// keywordsDescending apply to a value inside their parent's.
	keywordsDescending = strings.Fields("properties patternProperties additionalProperties unevaluatedProperties prefixItems items unevaluatedItems")
	keywordsCounting   = strings.Fields("maxLength minLength maxItems minItems maxContains minContains maxProperties minProperties")

	typeNames = strings.Fields("object array string integer number boolean null")

	formats = strings.Fields(`date date-time duration email hostname ipv4 ipv6 iri iri-reference json-pointer period
		relative-json-pointer semver time uri uri-reference uri-template uuid`)
)

// children yields what the given keywords hold, each with its path from s, in a fixed order.
func (s subschema) children(keywords ...string) iter.Seq2[[]string, subschema] {
	return func(yield func([]string, subschema) bool) {
		for _, keyword := range keywords {
			value, present := s[keyword]
			if present && !yieldChildren(keyword, value, yield) {
				return
			}
		}
	}
}

func yieldChildren(keyword string, value any, yield func([]string, subschema) bool) bool {
	switch {
	case slices.Contains(keywordsWithList, keyword):
		list, _ := value.([]any)
		for i, child := range list {
			if !yield([]string{keyword, strconv.Itoa(i)}, asSubschema(child)) {
				return false
			}
		}
	case slices.Contains(keywordsWithMap, keyword):
		named := asSubschema(value)
		for _, name := range slices.Sorted(maps.Keys(named)) {
			if !yield([]string{keyword, name}, asSubschema(named[name])) {
				return false
			}
		}
	default:
		return yield([]string{keyword}, asSubschema(value))
	}
	return true
}

func (s subschema) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		_, present := s[keyword]
		return present
	})
}

// admits reports whether the type keyword lets a value of the named type through.
func (s subschema) admits(name string) bool {
	switch declared := s["type"].(type) {
	case string:
		return declared == name
	case []any:
		return slices.Contains(declared, any(name))
	default:
		return true
	}
}

// composed reports whether other subschemas also describe the value that s describes.
func (s subschema) composed() bool {
	return s.has("$ref", "allOf") || s.has(keywordsBranching...)
}
