// Package enum is the text form of the open, string-valued enums.
//
// A value is its own name, so one that a later release adds survives a trip through an earlier one.
package enum

const unknown = "unknown"

// String returns the name of v, which is "unknown" for the zero value.
func String[T ~string](v T) string {
	if v == "" {
		return unknown
	}
	return string(v)
}

// Marshal implements MarshalText.
func Marshal[T ~string](v T) ([]byte, error) { return []byte(String(v)), nil }

// Unmarshal implements UnmarshalText.
func Unmarshal[T ~string](v *T, text []byte) error {
	if *v = T(text); *v == unknown {
		*v = ""
	}
	return nil
}
