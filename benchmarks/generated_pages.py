"""Result pages of any length, for the benchmarks of extraction."""


def book(number):
    return {
        "title": f"Book no. {number}",
        "author": f"Author {number * 7}",
        "price": f"${number}.50",
    }


def framed(content):
    menu = "".join(f"<li><a href='/{n}'>Section {n}</a></li>" for n in range(40))
    return f"<title>Books</title><nav><ul>{menu}</ul></nav><main>{content}</main>"


def cards(count):
    card = (
        "<li class='result'><h3><a href='/b'>{title}</a></h3>"
        "<p><span class='by'>{author}</span> <span class='price'>{price}</span></p></li>"
    )
    return framed("<ol>" + "".join(card.format(**book(n)) for n in range(count)) + "</ol>")


def table(count):
    row = "<tr><td><a href='/b'>{title}</a></td><td>{author}</td><td>{price}</td></tr>"
    rows = "".join(row.format(**book(n)) for n in range(count))
    headings = "<tr><th>Title</th><th>Author</th><th>Price</th></tr>"
    return framed(f"<table><thead>{headings}</thead><tbody>{rows}</tbody></table>")
