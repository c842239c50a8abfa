<!DOCTYPE book [
<!ELEMENT book (title, author+, year?, note*)>
<!ELEMENT title (#PCDATA)>
<!ELEMENT author (#PCDATA)>
<!ELEMENT year (#PCDATA)>
<!ELEMENT note EMPTY>
]>
<book> <title>Emma</title> <author>A</author><!-- c --><author>B</author><?pi?><note/></book>
