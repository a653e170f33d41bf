# Headless Chromium, driven through chromedriver's WebDriver interface until the test ends.
local_browser <- function(env = parent.frame()) {
  skip_on_cran()
  for (package in c("curl", "jsonlite", "processx", "visNetwork")) {
    skip_if_not_installed(package)
  }
  binary <- Filter(nzchar, Sys.which(c("chromium", "chromium-browser", "google-chrome")))
  skip_if(
    length(binary) == 0 || !nzchar(Sys.which("chromedriver")),
    "Needs Chromium and its driver"
  )
  folder <- withr::local_tempdir(.local_envir = env)
  # The browser cannot start with a sanitizer preloaded.
  driver <- processx::process$new(
    "chromedriver",
    "--port=0",
    stdout = "|",
    env = c("current", TMPDIR = folder, LD_PRELOAD = ""),
    cleanup_tree = TRUE
  )
  withr::defer(driver$kill_tree(), env)
  call <- webdriver_client(driver)
  flags <- c(
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,1300",
    paste0("--user-data-dir=", file.path(folder, "profile")),
    # Chromium refuses to start its sandbox as root.
    if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  )
  wanted <- list(
    "goog:chromeOptions" = list(binary = binary[[1]], args = flags),
    "goog:loggingPrefs" = list(browser = "ALL")
  )
  started <- call("session", list(capabilities = list(alwaysMatch = wanted)))
  session <- paste0("session/", started$sessionId)
  withr::defer(call(session, method = "DELETE"), env)
  browser_actions(function(command, ...) call(paste0(session, "/", command), ...))
}

webdriver_client <- function(driver) {
  said <- ""
  for (attempt in 1:60) {
    driver$poll_io(500)
    said <- paste0(said, driver$read_output())
    port <- regmatches(said, regexec("successfully on port (\\d+)", said))[[1]][2]
    if (!is.na(port)) break
  }
  stopifnot("chromedriver did not start" = !is.na(port))
  function(command, body = NULL, method = if (is.null(body)) "GET" else "POST") {
    handle <- curl::new_handle(customrequest = method, noproxy = "*", timeout = 120)
    if (!is.null(body)) {
      curl::handle_setopt(handle, postfields = jsonlite::toJSON(body, auto_unbox = TRUE))
    }
    reply <- curl::curl_fetch_memory(sprintf("http://127.0.0.1:%s/%s", port, command), handle)
    value <- jsonlite::fromJSON(`Encoding<-`(rawToChar(reply$content), "UTF-8"))$value
    if (reply$status_code != 200) stop(value$message) else value
  }
}

browser_actions <- function(send) {
  run <- function(script, ...) send("execute/sync", list(script = script, args = list(...)))
  find <- function(css) {
    paste0("element/", send("element", list(using = "css selector", value = css)))
  }
  mouse <- function(point, click) {
    steps <- c(
      list(list(type = "pointerMove", x = round(point$x), y = round(point$y))),
      if (click) lapply(c("pointerDown", "pointerUp"), function(type) list(type = type, button = 0))
    )
    send("actions", list(actions = list(list(type = "pointer", id = "mouse", actions = steps))))
  }
  list(
    open = function(path) send("url", list(url = paste0("file://", normalizePath(path)))),
    run = run,
    mouse = mouse,
    click = function(css) send(paste0(find(css), "/click"), rlang::set_names(list())),
    type = function(css, text) send(paste0(find(css), "/value"), list(text = text)),
    text = function(css) {
      script <- "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
      as.character(run(script, css))
    },
    # Waits for a JavaScript expression to be true, for as long as the driver allows.
    until = function(condition) {
      script <- sprintf(
        "const wait = () => (%s) ? arguments[0](true) : setTimeout(wait, 20); wait()",
        condition
      )
      send("execute/async", list(script = script, args = list()))
    },
    console = function() as.character(send("se/log", list(type = "browser"))$message),
    screenshot = function(path) writeBin(jsonlite::base64_dec(send("screenshot")), path)
  )
}

# Where a node is drawn, in the window's coordinates.
node_point <- function(browser, name) {
  browser$run(
    "const { x, y } = network.canvasToDOM(network.getPosition(data.nodes.indexOf(arguments[0])));
     const box = document.querySelector('#network canvas').getBoundingClientRect();
     return { x: box.left + x, y: box.top + y };",
    name
  )
}
