// A link may carry a credential in its fragment. It leaves the address bar before it is used.
function followLink() {
  const credential = location.hash.slice(1);
  if (!credential || credential === "main") return;
  history.replaceState(null, "", location.pathname + location.search);
  const form = document.getElementById("sign-in");
  form.elements.credential.value = decodeURIComponent(credential);
  if ("atOnce" in form.dataset) form.submit();
}

addEventListener("hashchange", followLink);
followLink();
