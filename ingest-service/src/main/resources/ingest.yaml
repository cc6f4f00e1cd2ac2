# Apps leave these unescaped in their URLs.
server.tomcat.relaxed-query-chars: "[,]"
