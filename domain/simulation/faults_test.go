package simulation

import "time"

// A flaw switches off one of the guards that stand around the deciders.
type flaw string

const (
	commandsUnversioned flaw = "the log ignores a command's version"
	grantsUnversioned   flaw = "the log ignores the version of the grants"
	turnsUnversioned    flaw = "the log ignores a turn's version"
	attemptsUnversioned flaw = "the log ignores an attempt's version"
	noExclusions        flaw = "the log ignores exclusion keys"
	noUnitExclusions    flaw = "a decision overlooks the keys that it is taking itself"
	noLimit             flaw = "the log ignores a counter's limit"
	noSendBy            flaw = "a worker sends however late it is"
	noDeadline          flaw = "the downstream ignores the deadline"
	proxyRetries        flaw = "a proxy repeats a write"
	silenceFails        flaw = "a worker takes silence for a failure"
	silenceSucceeds     flaw = "a worker takes silence for a success"
	boardIgnoresDoubt   flaw = "a board takes doubt for a failure"
	noSecondHint        flaw = "the sweep passes over confirmed commands"
)

// A process is what a crash takes from a node.
type process struct {
	// cache has the version at which each stream was last seen.
	cache map[*stream]int
	// leased are the turns and attempts that it has running.
	leased map[*stream]bool
}

func newProcess() *process { return &process{cache: map[*stream]int{}, leased: map[*stream]bool{}} }

type node struct {
	*world
	*process
	name  string
	ahead time.Duration
	thaws time.Duration
}

func (n *node) clock() time.Time { return epoch.Add(n.now + n.ahead) }

func (w *world) anyNode() *node { return pick(w, w.nodes...) }

// resume returns what carries on the present process's work: not while it is frozen, and never after it has crashed.
func (n *node) resume(do func()) (wake func()) {
	began := n.process
	return func() {
		switch {
		case n.process != began:
		case n.now < n.thaws:
			n.after(n.thaws-n.now, wake)
		default:
			do()
		}
	}
}

func (w *world) latency() time.Duration {
	if w.troubled() {
		return w.upTo(pick(w, 2*time.Second, 8*time.Second, 20*time.Second))
	}
	return time.Millisecond + w.upTo(50*time.Millisecond)
}

// postOnce may lose or delay a message, so messages overtake each other.
func (w *world) postOnce(what string, deliver func()) {
	if w.troubled() {
		w.say("network", "loses %s", what)
		return
	}
	w.after(w.latency(), deliver)
}

// post may also repeat it.
func (w *world) post(what string, deliver func()) {
	if w.postOnce(what, deliver); w.troubled() {
		w.say("network", "repeats %s", what)
		w.after(w.latency(), deliver)
	}
}

// request posts to the cluster. Each copy reaches a node of its own.
func (w *world) request(what string, handle func(*node)) {
	w.post(what, func() {
		n := w.anyNode()
		n.resume(func() { handle(n) })()
	})
}

func (w *world) planFaults() {
	for _, n := range w.nodes {
		w.jump(n.name, &n.ahead)
	}
	w.jump("downstream", &w.drift)
	for range w.IntN(12) {
		w.after(w.upTo(storm), func() { w.anyNode().suffer() })
	}
	w.after(storm, func() {
		w.say("world", "faults stop, and the clocks are set right")
		for _, n := range w.nodes {
			n.ahead = 0
		}
		w.drift = 0
	})
}

func (w *world) jump(who string, ahead *time.Duration) {
	*ahead = pick(w, 0, w.skew, w.upTo(w.skew))
	w.say(who, "has its clock %v ahead", *ahead)
}

func (n *node) suffer() {
	switch n.IntN(6) {
	case 0:
		n.process = newProcess()
		n.say(n.name, "crashes and restarts")
	case 1, 2:
		n.freeze()
	case 3, 4:
		n.jump(n.name, &n.ahead)
	default:
		n.jump("downstream", &n.drift)
	}
}

func (n *node) freeze() {
	n.thaws = n.now + n.upTo(20*time.Second)
	n.say(n.name, "freezes until %v", n.thaws)
}
