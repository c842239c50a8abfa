<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 9 9"><g id="dot"><circle r="2"/></g><use xlink:href="#dot"/></svg>
