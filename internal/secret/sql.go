package secret

import (
	"regexp"
	"slices"
)

var (
	sqlString = regexp.MustCompile(`'(?:[^']|'')*(?:'|$)`)
	sqlName   = regexp.MustCompile(`\w+`)
)

// SQL masks the secrets in a statement's strings. If the statement names something secret, every string may be its value.
func (v Veil) SQL(statement string) string {
	if v.Lifted {
		return statement
	}
	namesSecret := slices.ContainsFunc(sqlName.FindAllString(sqlString.ReplaceAllString(statement, ""), -1), isSecretName)
	return sqlString.ReplaceAllStringFunc(statement, func(literal string) string {
		if namesSecret {
			return "'" + Masked + "'"
		}
		return v.Text(literal)
	})
}
