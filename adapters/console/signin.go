package console

import (
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/countersign-engine/countersign/commands/access"
	"github.com/countersign-engine/countersign/contracts"
)

const (
	signInPath = "/console/sign-in"
	cookieName = "countersign"
	// maxPass leaves room for the name in the 4096 bytes that a browser keeps.
	maxPass = 4000
)

var (
	signInPage = newPage[signInView]("signin.html")

	errLongCredential = contracts.InvalidArgument("credential", "is too long for a browser's cookie; use a token with fewer attributes")
)

type signInView struct {
	Next  string
	Ended bool
	// AtOnce lets a link sign in with no press. Another site's link must not replace a sign-in unseen.
	AtOnce  bool
	Problem *contracts.Problem
}

// Link returns an address that opens a page, such as /console/, signed in. The credential is in the fragment,
// which a browser sends to no server. Whoever has the link has the credential.
func Link(base, credential, page string) string {
	link := strings.TrimSuffix(base, "/") + signInPath
	if page != home {
		link += "?next=" + strings.ReplaceAll(url.QueryEscape(page), "%2F", "/")
	}
	return link + "#" + url.PathEscape(credential)
}

func (c *Console) signInRoutes() []route {
	return []route{
		{pattern: "GET " + signInPath, handle: showSignIn, public: true},
		{pattern: "POST " + signInPath, handle: signIn, public: true},
		{pattern: "POST /console/sign-out", handle: signOut},
	}
}

func showSignIn(x *exchange) error {
	from := x.Header.Get("Sec-Fetch-Site")
	atOnce := from == "none" || from == "same-origin"
	return signInPage.show(x, "Sign in", signInView{Next: x.Form.Get("next"), Ended: x.Form.Has("ended"), AtOnce: atOnce})
}

func signIn(x *exchange) error {
	next := x.PostForm.Get("next")
	if err := x.begin(strings.TrimSpace(x.PostForm.Get("credential"))); err != nil {
		x.caller.Principal = nil
		return signInPage.show(x, "Sign in", signInView{Next: next, Problem: x.explain(err)})
	}
	return x.redirect(ownPage(next))
}

func (x *exchange) begin(credential string) error {
	pass, err := x.console.Gate.Browse(credential)
	if err != nil {
		return err
	}
	if err := x.resume(pass); err != nil {
		return err
	}
	leave, err := x.console.Gate.Admit(x.caller.Principal, 0)
	if err != nil {
		return err
	}
	defer leave()
	if err := x.authorize(); err != nil {
		return err
	}
	if len(pass) > maxPass {
		return errLongCredential
	}
	x.setPass(pass)
	return nil
}

// ownPage keeps a sign-in from leading anywhere but the console.
func ownPage(next string) string {
	target, err := url.ParseRequestURI(next)
	if err != nil || !strings.HasPrefix(next, home) || strings.Contains(next, `\`) || !strings.HasPrefix(path.Clean(target.Path)+"/", home) {
		return home
	}
	return target.RequestURI()
}

func signOut(x *exchange) error {
	x.setPass("")
	if err := x.console.Gate.EndBrowsing(x.Context(), x.caller, x.browsing); err != nil {
		return err
	}
	return x.redirect(signInPath)
}

func (x *exchange) pass() string {
	cookie, err := x.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setPass removes the cookie if the pass is empty. Lax lets a link from elsewhere open a page, which changes nothing.
func (x *exchange) setPass(pass string) {
	cookie := &http.Cookie{
		Name: cookieName, Value: pass, Path: home, MaxAge: int(access.BrowsingLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: x.TLS != nil || strings.HasPrefix(x.Header.Get("Origin"), "https:"),
	}
	if pass == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(x.w, cookie)
}
