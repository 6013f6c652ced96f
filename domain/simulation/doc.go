// Package simulation runs the real deciders of commands, tasks, turns and model attempts in a seeded world of
// nodes, clocks and lossy networks. Everything around the deciders is a stand-in, so the package has only tests.
package simulation
