"""What a browser would send from a page's form, for tests that need no browser."""

from html.parser import HTMLParser


class _Fields(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.area, self.select = [], None, None
        self.actions = []

    def handle_starttag(self, tag, attributes):
        has = dict(attributes)
        name, value = has.get("name"), has.get("value") or ""
        if tag == "form":
            self.forms.append({})
            self.actions.append(has.get("action"))
        elif not self.forms or "disabled" in has or "__prefix__" in (name or ""):
            return
        elif tag == "input" and name and has.get("type") not in {"submit", "file"}:
            if has.get("type") not in {"checkbox", "radio"}:
                self.send(name, value)
            elif "checked" in has:
                self.send(name, value or "on")
        elif tag == "textarea":
            self.area = name
            self.send(name, "")
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select and "selected" in has:
            self.send(self.select, value)

    def handle_data(self, text):
        if self.area:
            self.forms[-1][self.area] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        self.area = None
        if tag == "select":
            self.select = None

    def send(self, name, value):
        self.forms[-1].setdefault(name, []).append(value)


def fields_of(response):
    """Those of the page's largest form that posts."""
    parser = _Fields()
    parser.feed(response.text)
    return max((form for form in parser.forms if "csrfmiddlewaretoken" in form), key=len)


def forms_of(response):
    """The fields of each form, by the address that it posts to."""
    parser = _Fields()
    parser.feed(response.text)
    return dict(zip(parser.actions, parser.forms, strict=True))
