# Obeys a line of standard input at a time: `wake FILE`, `enroll NAME` or `forget NAME`.
esphome:
  name: host-test
  compile_process_limit: 1
  includes: [esp_partition.h, <iostream>]

host:

external_components:
  - source: voices/esphome
  - source: components

microphone:
  platform: recorded
  id: recording

locutor:
  microphone:
    channels: 1
  speaker:
    id: who
    on_value:
      lambda: std::cout << x << std::endl;
  status:
    id: progress
    on_value:
      lambda: std::cout << x << std::endl;

script:
  - id: wake
    parameters: {file: string}
    then:
      - lambda: id(recording).play(file);
      - locutor.identify:
  - id: enroll
    parameters: {person: string}
    then:
      - locutor.enroll: !lambda return person;
  - id: forget
    parameters: {person: string}
    then:
      - locutor.forget: !lambda return person;

interval:
  interval: 20ms
  then:
    lambda: |-
      std::string command, rest;
      if (!(std::cin >> command) || !std::getline(std::cin >> std::ws, rest)) exit(0);
      if (command == "wake") id(wake).execute(rest);
      if (command == "enroll") id(enroll).execute(rest);
      if (command == "forget") id(forget).execute(rest);
