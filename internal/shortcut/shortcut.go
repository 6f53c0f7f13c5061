// Package shortcut starts `flightdeck dap` before the rest of the program has
// loaded. Go initialises a package as soon as its imports allow, and the windows'
// and servers' packages take a further 10 ms, which an editor would wait for at
// each launch. So neither this package nor what it imports may need them.
//
// When anything is amiss it does nothing, and the subcommand deals with that.
package shortcut
