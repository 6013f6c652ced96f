package expression

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/url"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// bytesPerUnit prices hashing and encoding, so that a large body can be signed but not over and over.
const bytesPerUnit = 100

// MD5 and SHA-1 are here because outside systems ask for them.
var hashes = map[string]func() hash.Hash{"Md5": md5.New, "Sha1": sha1.New, "Sha256": sha256.New, "Sha512": sha512.New}

var encoders = map[string]func([]byte) string{
	"hex":       hex.EncodeToString,
	"base64":    base64.StdEncoding.EncodeToString,
	"base64Url": base64.RawURLEncoding.EncodeToString,
	"urlEncode": func(data []byte) string { return strings.ReplaceAll(url.QueryEscape(string(data)), "+", "%20") },
}

var decoders = map[string]func(string) ([]byte, error){"fromHex": hex.DecodeString, "fromBase64": base64.StdEncoding.DecodeString}

// library adds the functions with which requests are signed, and answers read.
type library struct {
	functions []cel.EnvOption
	prices    []cost.TrackerOption
}

func (l *library) CompileOptions() []cel.EnvOption { return l.functions }

func (l *library) ProgramOptions() []cel.ProgramOption {
	return []cel.ProgramOption{cel.CostTrackerOptions(l.prices...)}
}

func newLibrary() *library {
	l := new(library)
	for name, algorithm := range hashes {
		l.overData(strings.ToLower(name), 1, cel.BytesType, func(data [][]byte) ref.Val { return sum(algorithm(), data[0]) })
		l.overData("hmac"+name, 2, cel.BytesType, func(data [][]byte) ref.Val { return sum(hmac.New(algorithm, data[0]), data[1]) })
	}
	for name, encode := range encoders {
		l.overData(name, 1, cel.StringType, func(data [][]byte) ref.Val { return types.String(encode(data[0])) })
	}
	for name, decode := range decoders {
		l.overData(name, 1, cel.BytesType, func(data [][]byte) ref.Val {
			decoded, err := decode(string(data[0]))
			if err != nil {
				return types.NewErr("%s was given text that it cannot decode", name)
			}
			return types.Bytes(decoded)
		})
	}
	l.add("unixMillis", cel.IntType, unixMillis, cel.TimestampType)
	l.add("formatTime", cel.StringType, formatTime, cel.TimestampType, cel.StringType)
	l.add("asList", List.cel(), asList, cel.DynType)
	return l
}

func (l *library) add(name string, result *cel.Type, run func(...ref.Val) ref.Val, parameters ...*cel.Type) {
	l.functions = append(l.functions, cel.Function(name, cel.Overload(name, parameters, result, cel.FunctionBinding(run))))
}

// overData adds a function whose every parameter is a string or bytes.
func (l *library) overData(name string, arity int, result *cel.Type, run func([][]byte) ref.Val) {
	l.add(name, result, func(arguments ...ref.Val) ref.Val {
		data := make([][]byte, arity)
		for i, argument := range arguments {
			switch argument := argument.(type) {
			case types.String:
				data[i] = []byte(argument)
			case types.Bytes:
				data[i] = argument
			default:
				return types.NewErr("%s takes a string or bytes, but was given %s", name, argument.Type().TypeName())
			}
		}
		return run(data)
	}, []*cel.Type{cel.DynType, cel.DynType}[:arity]...)
	l.prices = append(l.prices, cost.OverloadTracker(name, priceBySize))
}

func priceBySize(arguments []ref.Val, _ ref.Val) *uint64 {
	size := 0
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case types.String:
			size += len(argument)
		case types.Bytes:
			size += len(argument)
		}
	}
	return new(uint64(1 + size/bytesPerUnit))
}

func sum(h hash.Hash, data []byte) ref.Val {
	h.Write(data)
	return types.Bytes(h.Sum(nil))
}

func unixMillis(arguments ...ref.Val) ref.Val {
	return types.Int(arguments[0].(types.Timestamp).UnixMilli())
}

func formatTime(arguments ...ref.Val) ref.Val {
	return types.String(arguments[0].(types.Timestamp).UTC().Format(string(arguments[1].(types.String))))
}

// asList evens out XML, where an element is a list only when it is repeated.
func asList(arguments ...ref.Val) ref.Val {
	if _, isList := arguments[0].(traits.Lister); isList {
		return arguments[0]
	}
	if arguments[0].Type() == types.NullType || arguments[0].Equal(types.String("")) == types.True {
		return types.NewRefValList(types.DefaultTypeAdapter, nil)
	}
	return types.NewRefValList(types.DefaultTypeAdapter, []ref.Val{arguments[0]})
}
