package catalog

// Operation is what a business object's capability does to its workflow.
type Operation string

// The operations.
const (
	Start   Operation = "START"
	Approve Operation = "APPROVE"
	Reject  Operation = "REJECT"
)

// Source says what stands behind a tool, with no address or secret.
type Source struct {
	// Type is the binding of the tool's call.
	Type Binding
	// Key stays the same from one version of the catalog to the next: TYPE:NAME, or flow:OBJECT:OPERATION.
	Key string
	// Object and Operation are empty unless publishing a business object yielded the tool.
	Object    string
	Operation Operation
}
