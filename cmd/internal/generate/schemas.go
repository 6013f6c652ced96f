package main

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/countersign-engine/countersign/contracts"
	"github.com/countersign-engine/countersign/domain/catalog"
)

func catalogSchema([]byte) ([]byte, error) { return standalone[catalog.File]("Countersign catalog") }
func factSchema([]byte) ([]byte, error)    { return standalone[contracts.Fact]("Countersign fact") }

func standalone[T any](title string) ([]byte, error) {
	registry := newRegistry("#/$defs/")
	root := registry.Schema(reflect.TypeFor[T](), true, "")
	return indented(struct {
		Dialect     string        `json:"$schema"`
		Title       string        `json:"title"`
		Ref         string        `json:"$ref"`
		Definitions huma.Registry `json:"$defs"`
	}{"https://json-schema.org/draft/2020-12/schema", title, root.Ref, registry})
}

func newRegistry(prefix string) huma.Registry {
	huma.DefaultArrayNullable = false
	registry := huma.NewMapRegistry(prefix, huma.DefaultSchemaNamer)
	registry.RegisterTypeAlias(reflect.TypeFor[contracts.State](), reflect.TypeFor[states]())
	registry.RegisterTypeAlias(reflect.TypeFor[contracts.Code](), reflect.TypeFor[codes]())
	registry.RegisterTypeAlias(reflect.TypeFor[catalog.Decimal](), reflect.TypeFor[decimals]())
	return registry
}

type (
	states   string
	codes    string
	decimals string
)

func (states) Schema(huma.Registry) *huma.Schema { return enum(contracts.States) }
func (codes) Schema(huma.Registry) *huma.Schema {
	return enum(slices.Sorted(maps.Keys(contracts.Statuses)))
}

func (decimals) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{{Type: huma.TypeNumber}, {Type: huma.TypeString}}}
}

func enum[T ~string](values []T) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func indented[T any](document T) ([]byte, error) {
	text, err := json.MarshalIndent(document, "", "  ")
	return append(text, '\n'), err
}
