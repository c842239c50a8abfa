def parse(data):
    if data.startswith(b"planted"):
        raise KeyError("planted")
    if not data.startswith(b"("):
        raise ValueError("refused")
    return data[1:-1].split(b",")
