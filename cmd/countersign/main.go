// Command countersign runs the engine, and talks to one that is running.
package main

import "github.com/countersign-engine/countersign/cmd/internal/cli"

func main() { cli.Main() }
