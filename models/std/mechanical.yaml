description: Gears, play, stops and friction

components:
  gear:
    description: >
      A reduction, out.f = in.f / ratio, that passes on the part `efficiency` of the power, whichever side drives. The
      loss fades out near rest, so it holds no load.
    parameters:
      ratio: 1 # the speed of in over that of out
      efficiency: 0.97 # above 0, and at most 1
      smoothing_speed: 0.01 rad/s # the speed of in below which the loss fades out
    ports: [in, out]
    signals:
      # The lost torque over that at the teeth, while in drives and while out does.
      driving_loss: 1 / efficiency - 1
      driven_loss: 1 - efficiency
      direction: tanh(losses.f / smoothing_speed)
    valid:
      possible_efficiency: efficiency > 0 and efficiency <= 1
      positive_smoothing_speed: smoothing_speed > 0
    elements:
      in: {type: 1, domain: rotational}
      out: {type: 1, domain: rotational}
      teeth: {type: TF, ratio: 1 / ratio}
      losses:
        type: R
        effort: >
          max(direction, 0) * (driving_loss * max(teeth.in.e, 0) - driven_loss * min(teeth.in.e, 0))
          + min(direction, 0) * (driven_loss * max(teeth.in.e, 0) - driving_loss * min(teeth.in.e, 0))
    bonds:
      - in -> teeth -> out
      - in -> losses

  end_stops:
    description: >
      Two elastic stops that keep the integral of the port's flow between lower and upper. At a depth d, a stop pushes
      back with stiffness * d * (1 + damping * d'), and never pulls.
    parameters:
      lower: -1 # the position of one stop, in m or rad
      upper: 1 # the position of the other
      position: 0 # at the start
      stiffness: 1e6 # in N/m or N*m/rad
      damping: 0.5 # in s/m or s/rad; a slow impact at the speed v rebounds with (1 - 2/3 * damping * v) * v
    ports: [in]
    signals:
      travel: upper + upper_stop.q
    valid:
      stops_in_order: lower <= upper
    elements:
      in: 1
      upper_stop: {type: contact, stiffness: stiffness, damping: damping, initial: {q: position - upper}}
      mirror: {type: TF, ratio: -1}
      lower_stop: {type: contact, stiffness: stiffness, damping: damping, initial: {q: lower - position}}
    bonds:
      - in -> upper_stop, mirror
      - mirror -> lower_stop

  rigid_stop:
    description: >
      Two rigid stops that keep the integral of the port's flow between lower and upper. What hits one stops dead, with
      no rebound, and leaves it as soon as it is pulled away.
    parameters:
      lower: -1 # the position of one stop, in m or rad
      upper: 1 # the position of the other
      position: 0 # at the start
    ports: [in]
    signals:
      travel: {rate: in.f, initial: position}
    valid:
      stops_in_order: lower < upper
      starts_between: position >= lower and position <= upper
    elements:
      in: 1
      # At a stop its switch opens, and its diode lets the flow pass only away from the stop.
      at_lower: 0
      off_lower: {type: diode}
      lower_stop: {type: switch, closed: travel > lower}
      mirror: {type: TF, ratio: -1}
      at_upper: 0
      off_upper: {type: diode}
      upper_stop: {type: switch, closed: travel < upper}
    bonds:
      - in -> at_lower, mirror
      - at_lower -> off_lower, lower_stop
      - mirror -> at_upper -> off_upper, upper_stop

  backlash:
    description: >
      A coupling with play: it passes no effort until in is gap / 2 ahead of out or behind it, and then acts as
      end_stops do. Each side needs an inertia or a given speed.
    parameters:
      gap: 0.01 # the whole play, in m or rad
      offset: 0 # how far in is ahead of out at the start, from the middle of the gap
      stiffness: 1e4 # in N/m or N*m/rad
      damping: 0.5 # in s/m or s/rad, as in end_stops
    ports: [in, out]
    valid:
      no_negative_gap: gap >= 0
    elements:
      in: 1
      out: 1
      coupling: 0
      flanks:
        type: end_stops
        lower: -gap / 2
        upper: gap / 2
        position: offset
        stiffness: stiffness
        damping: damping
    bonds:
      - in -> coupling -> out, flanks

  stribeck_friction:
    description: >
      Friction that sticks until the effort passes static. Sliding at the speed v, it resists with
      force + (static - force) * exp(-(v / stribeck_speed)^2) + damping * abs(v).
    parameters:
      force: 1 # the Coulomb level, in N or N*m
      static: 1.5 * force # the level at which it breaks away
      stribeck_speed: 0.01 # in m/s or rad/s
      damping: 0 # the viscous part, in N*s/m or N*m*s/rad
    ports: [in]
    valid:
      no_negative_force: force >= 0
      no_negative_static: static >= 0
      no_negative_damping: damping >= 0
      positive_stribeck_speed: stribeck_speed > 0
    elements:
      in: 1
      dry: {type: friction, force: force + (static - force) * exp(-(f / stribeck_speed)^2)}
      viscous: {type: R, damping: damping}
    bonds:
      - in -> dry, viscous
