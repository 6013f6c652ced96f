package expression_test

import (
	"strings"
	"testing"

	"github.com/countersign-engine/countersign/domain/expression"
)

func TestFunctions(t *testing.T) {
	const message = `"Jefe", "what do ya want for nothing?"`
	values := expression.Values{"large": expression.Text(strings.Repeat("x", 1<<20))}
	// The digests are those of RFCs 1321, 2202, 3174, 4231 and 6234. A case that wants nothing must fail.
	for source, start := range map[string]string{
		`hex(md5("abc"))`:                                       `"900150983cd24fb0`,
		`hex(sha1(b"abc"))`:                                     `"a9993e364706816a`,
		`hex(sha256("abc"))`:                                    `"ba7816bf8f01cfea`,
		`hex(sha512("abc"))`:                                    `"ddaf35a193617aba`,
		`hex(hmacMd5(` + message + `))`:                         `"750c783e6ab0b503`,
		`hex(hmacSha1(` + message + `))`:                        `"effcdf6ae5eb2fa2`,
		`hex(hmacSha256(` + message + `))`:                      `"5bdcc146bf60754e`,
		`hex(hmacSha512(` + message + `))`:                      `"164b7a7bfcf819e2`,
		`base64(fromHex("fbff"))`:                               `"+/8="`,
		`base64Url(fromBase64("+/8="))`:                         `"-_8"`,
		`urlEncode("a b+~/")`:                                   `"a%20b%2B~%2F"`,
		`[null, "", 1, [2]].map(x, asList(x))`:                  `[[],[],[1],[2]]`,
		`size(sha256(large))`:                                   `32`,
		`hex(1)`:                                                "",
		`hex(fromHex("x"))`:                                     "",
		`[1,2,3,4,5,6,7,8,9,10,11].map(i, size(sha256(large)))`: "",
	} {
		program, err := expression.Compile(source, expression.Any, expression.Variable{Name: "large", Type: expression.String})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := program.JSON(values); (err != nil) != (start == "") || !strings.HasPrefix(string(got), start) {
			t.Errorf("%s gave %s, %v", source, got, err)
		}
	}
}
