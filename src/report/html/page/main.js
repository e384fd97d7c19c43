const page = JSON.parse(document.getElementById("data").textContent);
for (const { id, verdict, score } of page.submissions) {
  const line = document.createElement("p");
  line.textContent = `${id}: ${verdict}, ${score ?? "no score"}`;
  document.querySelector("main").append(line);
}
