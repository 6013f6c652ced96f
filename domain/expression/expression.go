// Package expression compiles and runs the catalog's CEL: type-checked, bounded in cost and exact for 64-bit integers.
package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
)

const (
	// MaxLength is the longest source, in characters.
	MaxLength = 4096
	// MaxCost bounds one evaluation. A unit is about one operation, or ten characters of text handled.
	MaxCost = 100_000
)

var language = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		// The version is pinned so that a published catalog keeps its meaning when the library grows.
		ext.Strings(ext.StringsVersion(5)),
		cel.OptionalTypes(),
		cel.Lib(newLibrary()),
		cel.CrossTypeNumericComparisons(true),
		cel.ParserExpressionSizeLimit(MaxLength),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		cel.EagerlyValidateDeclarations(true),
	)
})

// Program is a compiled expression. It is safe for concurrent use.
// An evaluation's error can quote the values given, so treat it as content.
type Program struct {
	program cel.Program
	outline outline
}

// Compile checks that source uses only the given variables and their fields, and can give the wanted type.
// Its error is one line.
func Compile(source string, want Type, variables ...Variable) (*Program, error) {
	env, checked, err := check(source, declare(variables))
	if err != nil {
		return nil, err
	}
	got, err := checkFields(source, checked, variables)
	if err != nil {
		return nil, err
	}
	if got.Kind() != types.DynKind && !want.admits(got) {
		return nil, fmt.Errorf("must give %s, but gives %s", want.cel(), got)
	}
	if want == Scalar && !slices.Contains(scalarKinds, got.Kind()) {
		return nil, fmt.Errorf("must give a string, a number or a boolean, but gives %s", got)
	}
	// Counting the cost takes longer than a plain rule itself, and most rules are plain.
	outline, mode := outlineOf(checked), cel.EvalOptions(cel.OptOptimize)
	if outline.metered {
		mode = cel.CostLimit(MaxCost)
	}
	program, err := env.Program(checked, mode)
	if err != nil {
		return nil, errors.New(oneLine(err.Error()))
	}
	return &Program{program, outline}, nil
}

func check(source string, declarations []cel.EnvOption) (*cel.Env, *cel.Ast, error) {
	base, err := language()
	if err != nil {
		return nil, nil, err
	}
	env, err := base.Extend(declarations...)
	if err != nil {
		return nil, nil, err
	}
	checked, issues := env.Compile(source)
	if faults := issues.Errors(); len(faults) > 0 {
		return nil, nil, explain(faults[0])
	}
	return env, checked, nil
}

func explain(fault *cel.Error) error {
	message := oneLine(strings.TrimSuffix(fault.Message, " (in container '')"))
	if strings.Contains(message, "no matching overload") {
		message += "; convert with string(), int() or double()"
	}
	if fault.Location.Line() < 1 {
		return errors.New(message)
	}
	return fmt.Errorf("at %d:%d of the expression: %s", fault.Location.Line(), fault.Location.Column()+1, message)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Text runs a program that was compiled for String.
func (p *Program) Text(values Values) (string, error) {
	result, err := evaluate[types.String](p, values)
	return string(result), err
}

// Bool runs a program that was compiled for Bool.
func (p *Program) Bool(values Values) (bool, error) {
	result, err := evaluate[types.Bool](p, values)
	return bool(result), err
}

func evaluate[T ref.Val](p *Program, values Values) (T, error) {
	var zero T
	value, _, err := p.program.Eval(activation(values))
	if err != nil {
		return zero, err
	}
	result, ok := value.(T)
	if !ok {
		return zero, fmt.Errorf("must give %s, but gave %s", zero.Type().TypeName(), value.Type().TypeName())
	}
	return result, nil
}
