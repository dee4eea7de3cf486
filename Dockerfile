# The Home Assistant add-on. It and config.yaml are here because the Supervisor builds with their folder alone.
FROM python:3.13-trixie AS build
COPY . /source
RUN python -m venv /venv && /venv/bin/pip install --no-cache-dir '/source[serve,large]'

FROM python:3.13-slim-trixie
COPY --from=build /venv /venv
COPY addon/start.py /
WORKDIR /config
CMD ["/venv/bin/python", "/start.py", "http://supervisor", "0.0.0.0", "10300"]
