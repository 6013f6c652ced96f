// Package sabotage names the places where the fault harness may crash a node, and the guards that it may switch
// off. It acts only under the build tag chaos. In any other build its calls compile to nothing.
package sabotage

// Point is a place on a write's way.
type Point string

// The points, in the order in which a command passes them. A claim taken in the confirmation's commit skips BeforeClaim.
const (
	BeforeConfirm Point = "point:before-confirm"
	AfterConfirm  Point = "point:after-confirm"
	AfterPublish  Point = "point:after-publish"
	BeforeClaim   Point = "point:before-claim"
	BeforeSend    Point = "point:before-send"
	AfterSend     Point = "point:after-send"
	AfterRecord   Point = "point:after-record"
)

// Guard is one of the engine's defences.
type Guard string

// The guards.
const (
	// OwnClaim lets only the worker whose claim was committed send.
	OwnClaim Guard = "guard:own-claim"
	// NoResend keeps the HTTP transport from sending a write again.
	NoResend Guard = "guard:no-resend"
	// SameKey leads a repeated request to the first one's command.
	SameKey Guard = "guard:same-key"
	// Exclusion keeps equivalent commands from running together.
	Exclusion Guard = "guard:exclusion"
	// Revocation applies the revocations in force.
	Revocation Guard = "guard:revocation"
	// Doubt keeps a write with no answer from counting as unsent.
	Doubt Guard = "guard:doubt"
	// Commit answers only once the database has.
	Commit Guard = "guard:commit"
	// Cursor resumes a stream where its reader left it.
	Cursor Guard = "guard:cursor"
	// Budget refuses a model call that does not fit.
	Budget Guard = "guard:budget"
	// Sweep attends to deadlines.
	Sweep Guard = "guard:sweep"
)
