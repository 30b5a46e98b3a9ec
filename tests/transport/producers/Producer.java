import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Sends shots and a correction with Kafka's Java client, knowing only docs/schemas.
 *
 * <p>Arguments: HOSTS TOPIC FACES. Each line of FACES is a face: its cast, its start and end, then its embedding.
 */
public class Producer {
    public static void main(String[] arguments) throws Exception {
        var json = new ObjectMapper();
        var settings = Map.<String, Object>of("bootstrap.servers", arguments[0]);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            int number = 0;
            for (String line : Files.readAllLines(Path.of(arguments[2]))) {
                String[] cells = line.split(",");
                double start = Double.parseDouble(cells[1]), end = Double.parseDouble(cells[2]);
                ObjectNode shot = json.createObjectNode().put("stream", cells[0]).put("id", "s" + number);
                shot.put("start", start).put("end", end).put("model", "theirs");
                ObjectNode track = shot.putArray("tracks").addObject().put("id", "t" + number++);
                var embedding = track.put("start", start).put("end", end).putArray("embedding");
                for (int cell = 3; cell < cells.length; cell++) {
                    embedding.add(Double.parseDouble(cells[cell]));
                }
                producer.send(new ProducerRecord<>(arguments[1], cells[0], shot.toString())).get();
            }
            ObjectNode naming = json.createObjectNode().put("type", "correction").put("action", "name");
            naming.put("cast", "news").put("id", "c1").put("by", "desk").put("at", 0);
            naming.put("person", "p1").put("name", "Zo\u00eb");
            producer.send(new ProducerRecord<>(arguments[1], "news", naming.toString())).get();
        }
    }
}
