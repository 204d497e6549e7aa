// Package headstart keeps the garbage collector from running while a program's libraries
// initialise, when nearly nothing is garbage. It imports nothing, so Go initialises it first.
package headstart

// ballast is never touched, so it takes no real memory. The heap may grow by as much again.
var ballast = make([]byte, 10<<20) //nolint:unused // it only has to be live

// End lets the ballast go.
func End() { ballast = nil }
