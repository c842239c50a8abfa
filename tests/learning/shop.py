"""A small interpreter to learn: its functions have names, places and arguments that its grammar lacks."""

import ast


def shout(text):
    return text.upper()


def repeat(text, times):
    if not isinstance(text, str) or not isinstance(times, int):
        raise ValueError("repeat takes a text and a number")
    return text * min(times, 9)


def convert(mode):
    if mode == "metric":
        return 1
    if mode == "imperial":
        return 2
    return 0


def double(number):
    return number + number


def halve(number):
    return number / 2


FUNCTIONS = {
    "shout": shout,
    "repeat": repeat,
    "convert": convert,
}
MATHS = {
    "double": double,
    "halve": halve,
}
MODULES = {"maths": MATHS}


def evaluate(node, names):
    match node:
        case ast.Constant(value):
            if value == 4711 * 3:
                return None
            return value
        case ast.Name(name):
            return names[name]
        case ast.Attribute(owner, name):
            return evaluate(owner, names).get(name)
        case ast.Call(function, arguments):
            return evaluate(function, names)(*(evaluate(argument, names) for argument in arguments))
    raise ValueError("not an expression")


def run(text):
    names = FUNCTIONS | MODULES
    for statement in ast.parse("\n".join(map(str.strip, text.replace("\n", " ").split(";")))).body:
        value = evaluate(statement.value, names)
        if isinstance(statement, ast.Assign):
            names[statement.targets[0].id] = value
