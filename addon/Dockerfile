# source.tar is `git archive` of Locutor: the Supervisor builds with this folder alone.
FROM python:3.13-trixie AS build
ADD source.tar /source
RUN python -m venv /venv && /venv/bin/pip install --no-cache-dir '/source[serve]'

FROM python:3.13-slim-trixie
COPY --from=build /venv /venv
COPY start.py /
WORKDIR /config
CMD ["/venv/bin/python", "/start.py", "http://supervisor", "0.0.0.0", "10300"]
