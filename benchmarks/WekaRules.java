import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import weka.classifiers.Classifier;
import weka.classifiers.rules.JRip;
import weka.classifiers.rules.PART;
import weka.core.AdditionalMeasureProducer;
import weka.core.Instances;

/**
 * For each folder named on standard input, prints a line for JRip and one for PART: the number of
 * rules, the number of tests, and the class probabilities of each test row.
 */
public class WekaRules {
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String folder; (folder = input.readLine()) != null; ) {
            Instances train = read(folder + "/train.arff"), test = read(folder + "/test.arff");
            for (Classifier learner : new Classifier[] {new JRip(), new PART()}) {
                learner.buildClassifier(train);
                double rules = ((AdditionalMeasureProducer) learner).getMeasure("measureNumRules");
                // Every rule but the default has one test more than it has conjunctions.
                int conjunctions = learner.toString().split(" and | AND\n").length - 1;
                StringBuilder line = new StringBuilder(rules + " " + (conjunctions + rules - 1));
                for (int row = 0; row < test.numInstances(); row++) {
                    for (double share : learner.distributionForInstance(test.instance(row))) {
                        line.append(' ').append(share);
                    }
                }
                System.out.println(line);
            }
        }
    }

    static Instances read(String path) throws Exception {
        try (FileReader file = new FileReader(path)) {
            Instances rows = new Instances(new BufferedReader(file));
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }
}
