// Package sign gives the service's name.
package sign

// Sign gives it in lower case for an even number.
func Sign(id int) string {
	rest := id % 2
	if rest == 0 {
		return even()
	}
	return odd()
}

func even() string { return "go " }

func odd() string {
	return "GO "
}
